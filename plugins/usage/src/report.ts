import {formatTable} from 'hermes/kit';
import {groupDigits, type TimeZone} from 'hermes/shared';
import {bar} from './charts.ts';
import type {CallRecord, Ledger} from './ledger.ts';
import {type Figures, formatCost, formatTokens, Groups, Totals} from './totals.ts';

export const GROUPINGS = {
  model: ({provider, model}) => `${provider}/${model}`,
  provider: ({provider}) => provider,
  day: (_record, day) => day,
  session: ({session_id}) => session_id,
  task: ({task}) => task,
  purpose: ({purpose}) => purpose,
} satisfies Record<string, (record: CallRecord, day: string) => string | undefined>;

export type Grouping = keyof typeof GROUPINGS;

export function usageReport(ledger: Ledger, by: Grouping, since: Date | undefined, zone: TimeZone) {
  const total = new Totals();
  const groups = new Groups();
  ledger.each(since, zone, (record, day) => {
    total.add(record);
    groups.add(GROUPINGS[by](record, day) ?? '(none)', record);
  });
  const rows = groups.ranked();
  if (by === 'day') rows.sort((a, b) => (a.name < b.name ? -1 : 1));
  return {by, since: since?.toISOString() ?? null, rows, total};
}

export function formatUsage(
  heading: string,
  rows: readonly (Figures & {name: string})[],
  total: Figures,
): Promise<string> {
  const top = rows.reduce((most, {total_tokens}) => Math.max(most, total_tokens), 0);
  const cells = (name: string, figures: Figures) => [
    name,
    groupDigits(figures.calls),
    ...[figures.input_tokens, figures.cache_read_tokens, figures.output_tokens, figures.reasoning_tokens].map((count) =>
      formatTokens(count, figures),
    ),
    formatCost(figures),
  ];
  return formatTable(
    [heading, 'Calls', 'In', 'Cached', 'Out', 'Reasoning', 'Cost', 'Tokens'],
    [
      ...rows.map((row) => [...cells(row.name, row), bar(row.total_tokens, top)]),
      ...(rows.length > 1 ? [[...cells('Total', total), '']] : []),
    ],
  );
}
