import type {Message} from '../protocol/messages.ts';

const CANNOT =
  /^\W*(?:sorry\W+)?(?:but )?I(?: can.?t| cannot|(?:.m| am) (?:unable|not able) to| do(?:n.t| not) have)\b[^.\n]{0,40}\b(?:directly|direct|files?|your system|commands)\b/i;

const REMINDER =
  'You can: your tools work on my real files and shell. Reply with only the first tool call, and no words.';

/** Small models often say that they cannot reach files, without having tried. They are reminded once. */
export function remindOfTools(answer: string, messages: readonly Message[]): string | undefined {
  const hasTried = messages.some(({role, content}) => role === 'tool' || content === REMINDER);
  return !hasTried && CANNOT.test(answer) ? REMINDER : undefined;
}
