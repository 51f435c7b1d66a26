import type {Attachment, UserMessage} from '../protocol/messages.ts';
import type {Entry} from '../protocol/sessions.ts';

/** An attachment as the model reads it. */
export const renderAttachment = ({name, text}: Attachment) =>
  `<attachment name=${JSON.stringify(name)}>\n${text}\n</attachment>`;

const RENDERED = /(?:^|\n\n)<attachment name=("(?:[^"\\\n]|\\["\\bfnrt]|\\u[\da-f]{4})*")>\n([\s\S]*)\n<\/attachment>/;

/**
 * What a prompt was sent with. Earlier formats stored that only inside the message, where a file may hold such tags
 * too, so all of it comes back as one attachment that renders to the same text.
 */
export function storedAttachments(prompt: Extract<Entry, {kind: 'prompt'}>, sent: UserMessage): Attachment[] {
  if (prompt.attachments) return prompt.attachments;
  const [, name, text = ''] = RENDERED.exec(sent.content.slice(prompt.text.length)) ?? [];
  return name ? [{name: JSON.parse(name), text}] : [];
}
