import {UsageError} from './errors.ts';
import type {EventBody} from './events.ts';
import {APPROVAL_CHOICES} from './permissions.ts';

/** The only answers that a question takes. Undefined when it takes any text. */
export function allowedAnswers(question: EventBody): readonly string[] | undefined {
  if (question.type === 'approval.request') return APPROVAL_CHOICES;
  if (question.type === 'confirm.request') return ['yes', 'no'];
  return question.type === 'pick.request' ? question.choices.map(({value}) => value) : undefined;
}

/** Null dismisses any question. */
export function checkAnswer(question: EventBody, answer: string | null): void {
  const allowed = allowedAnswers(question);
  if (answer === null || !allowed || allowed.includes(answer)) return;
  throw new UsageError('invalid_answer', `The answer must be one of: ${allowed.join(', ')}.`);
}
