/** `JSON.parse` takes any depth, but `JSON.stringify` and validators recurse, and overflow the stack. */
const MAX_JSON_DEPTH = 200;
/** A validator keeps a report for each wrong item, at hundreds of times the item's size. */
const MAX_REQUEST_VALUES = 100_000;

/** Why parsed JSON is too much to work on, as the end of a sentence about it. */
export function jsonExcess(value: unknown, maxValues = Number.POSITIVE_INFINITY): string | undefined {
  let count = 0;
  for (let level = [value], depth = 0; level.length > 0; depth++) {
    const inner: unknown[] = [];
    for (const item of level) {
      if (typeof item !== 'object' || item === null) continue;
      if (depth === MAX_JSON_DEPTH) return `is nested more than ${MAX_JSON_DEPTH} levels deep`;
      for (const member of Array.isArray(item) ? item : Object.values(item)) {
        if (++count > maxValues) return `holds more than ${maxValues} values`;
        inner.push(member);
      }
    }
    level = inner;
  }
  return undefined;
}

/** The same for what a client sent. */
export const requestExcess = (value: unknown) => jsonExcess(value, MAX_REQUEST_VALUES);

/** Runs a validation. Zod passes its findings on as arguments, so some 100,000 of them overflow the stack. */
export function withinStack<T>(validate: () => T, refuse: (reason: string) => Error): T {
  try {
    return validate();
  } catch (error) {
    throw error instanceof RangeError ? refuse('A list has too many wrong items to name them.') : error;
  }
}
