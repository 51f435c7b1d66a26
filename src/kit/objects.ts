/** Whether parsed JSON or YAML is a set of named values, as opposed to a list, a single value or null. */
export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
