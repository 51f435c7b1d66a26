import type {DeniedCall} from '../protocol/results.ts';
import {oneLine} from './text.ts';

/** Whether a denial leaves work undone though the user never chose that. A rule, a mode or a "no" is their choice. */
export const isUnchosenDenial = ({cause}: DeniedCall) => cause === 'unanswered' || cause === 'guard_failed';

/** What was denied and why. How to permit it depends on the surface. */
export const explainDenial = ({tool, summary, reason}: DeniedCall) =>
  `Denied ${tool} \`${oneLine(summary, 200)}\`: ${reason}.`;

export const describeDenial = ({summary, remedy}: DeniedCall) =>
  `Denied: ${summary}${remedy ? ` (needs ${remedy})` : ''}.`;
