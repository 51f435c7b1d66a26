/** The parts of Block Kit that hold words. */
interface Block {
  type?: string;
  text?: string | {text?: string};
  fields?: Block[];
  elements?: Block[];
}

interface Attachment {
  pretext?: string;
  title?: string;
  text?: string;
  fields?: {title?: string; value?: string}[];
  blocks?: Block[];
  fallback?: string;
  /** Set on the preview of a link in the message. */
  from_url?: string;
}

export interface Content {
  text?: string;
  blocks?: Block[];
  attachments?: Attachment[];
}

/** A person's `rich_text` says the same as the message's `text`, and buttons say nothing to a reader. */
const WORDED_BLOCKS = ['header', 'section', 'context', 'markdown'];

const lines = (texts: (string | undefined)[]) => texts.filter(Boolean).join('\n');

function wordsOf({text, fields = [], elements = []}: Block): string {
  return lines([typeof text === 'string' ? text : text?.text, ...[...fields, ...elements].map(wordsOf)]);
}

const blocksText = (blocks: Block[] = []) =>
  lines(blocks.filter(({type = ''}) => WORDED_BLOCKS.includes(type)).map(wordsOf));

function attachmentText({pretext, title, text, fields = [], blocks, fallback}: Attachment): string | undefined {
  const facts = fields.map((field) => [field.title, field.value].filter(Boolean).join(': '));
  return lines([pretext, title, text, ...facts, blocksText(blocks)]) || fallback;
}

/** All that a message says, in Slack's markup. Other apps put most of it in blocks and attachments. */
export function messageText({text = '', blocks, attachments = []}: Content): string {
  const shown = blocksText(blocks);
  const attached = attachments.filter(({from_url}) => !from_url || !text.includes('<http')).map(attachmentText);
  return lines([shown.includes(text) ? '' : text, shown, ...attached]);
}
