import type {AccountLimit} from 'hermes/kit';
import {formatUsd, groupDigits} from 'hermes/shared';
import {hasReached} from './budgets.ts';

const WARNING_PERCENTS = [95, 80];

/** The highest warning mark that has been reached, or 0. */
export function markReached(used: number, limit: number): number {
  return WARNING_PERCENTS.find((percent) => hasReached(used, (limit * percent) / 100)) ?? 0;
}

export function describeLimit({unit, limit, remaining}: AccountLimit): string {
  const show = unit === 'usd' ? formatUsd : groupDigits;
  return `${show(Math.max(0, remaining))} of ${show(limit)} left`;
}
