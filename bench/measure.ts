import type {Bench} from './bench.ts';

/** One line of the report, for one contender. */
export interface Row {
  work: string;
  unit: 'ms' | 's' | 'MiB' | 'bytes' | '%';
  /** For milliseconds, in multiples of `node -e 0`; else in the unit. */
  target: number;
  /** Takes one measurement, and throws unless the work was really done. */
  sample(): Promise<number>;
  /** For figures that hardly vary, or take long. */
  maxSamples?: number;
  /** For work that needs no warming up, or has had it from another row. */
  isWarm?: boolean;
  /** How this contender's work differs from the others'. */
  note?: string;
}

/** Prepares a group of rows. */
export type Suite = (bench: Bench) => Promise<Row[]>;

/** Why a contender has no figure in a row, although nothing went wrong. */
export class Unable extends Error {}

export const LACKING = 'no such feature';
export const TOO_SLOW = 'left out, to keep the run short';
export const OURS_ALONE = 'measured only for Hermes';

export function unable(reason: string): never {
  throw new Unable(reason);
}

export function check(isTrue: unknown, problem: string): asserts isTrue {
  if (!isTrue) throw new Error(problem);
}

/** Sets something up when the first row needs it. */
export function lazy<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

/** One run that yields figures for two rows: the first takes it, and the second reads the latest. */
export function shared<T>(run: () => Promise<T>) {
  let latest: Promise<T> | undefined;
  return {take: () => (latest = run()), latest: () => (latest ??= run())};
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}
