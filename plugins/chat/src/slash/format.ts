import {UsageError} from 'hermes/kit';
import {displayWidth, groupDigits} from 'hermes/shared';

/** Labels with their values lined up beside them. */
export function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([label]) => displayWidth(label)));
  return rows
    .map(([label, value]) => `${label}${' '.repeat(width - displayWidth(label))}  ${value}`.trimEnd())
    .join('\n');
}

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}

export const count = (value: number) => groupDigits(Math.round(value));

export function requireArgument(args: string, usage: string): string {
  if (args) return args;
  throw new UsageError('usage', `Something is missing. Use: ${usage}`);
}

export function requireChoice<T extends string>(given: string, choices: readonly T[], what: string): T {
  const choice = choices.find((name) => name.toLowerCase() === given.toLowerCase());
  if (choice !== undefined) return choice;
  throw new UsageError('usage', `There is no ${what} "${given}".`, {suggestion: `Choose from: ${choices.join(', ')}.`});
}
