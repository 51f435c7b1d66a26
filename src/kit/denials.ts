import type {DeniedCall} from '../protocol/results.ts';

/** Whether a denial leaves work undone though the user never chose that. A rule, a mode or a "no" is their choice. */
export const isUnchosenDenial = ({cause}: DeniedCall) => cause === 'unanswered' || cause === 'guard_failed';

export const describeDenial = ({summary, remedy}: DeniedCall) =>
  `Denied: ${summary}${remedy ? ` (needs ${remedy})` : ''}.`;
