/** Seconds as a timer's delay. Node fires a timer of more than 24.8 days at once, so that is the most. */
export const timerMs = (seconds: number): number => Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1);
