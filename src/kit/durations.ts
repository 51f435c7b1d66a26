const UNIT_MS = {s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000};
type Unit = keyof typeof UNIT_MS;

const PART = /^(\d+(?:\.\d+)?|an? ) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|wks?|weeks?)$/;
/** A thousand years. Any moment so far from now is still a date. */
const LONGEST_MS = 365_000 * UNIT_MS.d;

export interface Duration {
  ms: number;
  /** Set when it was written in whole days or weeks, which a command may count on the calendar. */
  days: number | undefined;
}

/**
 * Reads `90s`, `30m`, `1.5h`, `1h30m`, `2 weeks` or `an hour`; anything else gives undefined. A number alone
 * has a meaning only where the command gives it a `bareUnit`.
 */
export function parseDuration(text: string, {bareUnit}: {bareUnit?: Unit} = {}): Duration | undefined {
  const words = text.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, ' ');
  const parts = bareUnit && /^[\d.]+$/.test(words) ? [words + bareUnit] : words.split(/(?<=[a-z]) ?(?=\d)/);
  let ms = 0;
  let isInDays = true;
  for (const part of parts) {
    const [, amount, unit] = PART.exec(part) ?? [];
    if (!amount || !unit) return undefined;
    const unitMs = UNIT_MS[unit[0] as Unit];
    ms += Math.round((amount.startsWith('a') ? 1 : Number(amount)) * unitMs);
    isInDays &&= unitMs >= UNIT_MS.d;
  }
  if (ms > LONGEST_MS) return undefined;
  return {ms, days: isInDays && ms % UNIT_MS.d === 0 ? ms / UNIT_MS.d : undefined};
}

const SHOWN_UNITS = ['d', 'h', 'm', 's'] as const;

/** `12s`, `3m 12s`, `1h 5m` or `2d`: the largest unit that fits and the next, or when `coarse` the largest alone. */
export function formatDuration(ms: number, {coarse = false} = {}): string {
  const [large = 's', small] = SHOWN_UNITS.filter((unit) => UNIT_MS[unit] <= ms);
  const whole = `${Math.max(0, Math.floor(ms / UNIT_MS[large]))}${large}`;
  const rest = small && !coarse ? Math.floor((ms % UNIT_MS[large]) / UNIT_MS[small]) : 0;
  return rest ? `${whole} ${rest}${small}` : whole;
}
