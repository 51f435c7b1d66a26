import type {DeniedCall} from '../protocol/results.ts';
import {oneLine} from './text.ts';

/** Whether a denial leaves work undone though the user never chose that. A rule, a mode or a "no" is their choice. */
export const isUnchosenDenial = ({cause}: DeniedCall) => cause === 'unanswered' || cause === 'guard_failed';

/** What was denied and why. How to permit it depends on the surface. */
export const explainDenial = ({tool, summary, reason}: DeniedCall) =>
  `Denied ${tool} \`${oneLine(summary, 200)}\`: ${reason}.`;

/** A pattern can be a whole command, and a part of one would permit nothing. */
const LONGEST_SHOWN_REMEDY = 1000;

export const shownRemedy = (remedy: string) =>
  remedy.length > LONGEST_SHOWN_REMEDY ? '(an --allow pattern too long to show; --json has it)' : remedy;

/** The same with the flags that would permit it, for wherever a command line can be changed. */
export const describeDenial = (denial: DeniedCall) =>
  explainDenial(denial) + (denial.remedy ? ` To permit it: ${shownRemedy(denial.remedy)}` : '');
