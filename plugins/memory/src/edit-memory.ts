import {HermesError, oneLine, type ToolContext, type ToolOutput, withFileLock, writeFileAtomic} from 'hermes/kit';
import {bookOf, lengthOf, readEntries, SEPARATOR, splitEntries, type Target} from './books.ts';

interface Operation {
  action?: string;
  content?: string;
  old_text?: string;
}

export interface MemoryArgs extends Operation {
  target?: Target;
  /** Models that know Hermes Agent send several at once. They apply together or not at all. */
  operations?: Operation[];
}

const refuse = (message: string) => new HermesError('memory_refused', `Nothing was saved. ${message}`);
const listed = (entries: readonly string[]) =>
  entries.map((entry) => `- ${oneLine(entry, 300)}`).join('\n') || '(none)';

/** A model cannot tell how an accent or a space was typed, and the lists above show it an entry on one line. */
const plain = (text: string) => text.normalize().replace(/\s+/g, ' ').trim();

function indexOf(entries: readonly string[], text = ''): number {
  if (!text.trim()) throw refuse('old_text must quote a part of the entry.');
  const exact = entries.find((entry) => entry === text.trim()) ?? entries.find((entry) => plain(entry) === plain(text));
  const matches = exact ? [exact] : entries.filter((entry) => plain(entry).includes(plain(text)));
  if (matches.length === 1) return entries.indexOf(matches[0] ?? '');
  if (matches.length > 1) throw refuse(`old_text matches several entries:\n${listed(matches)}`);
  throw refuse(`old_text matches no entry. There are:\n${listed(entries)}`);
}

function apply(entries: string[], {action, content = '', old_text}: Operation, {mask}: ToolContext): string[] {
  if (action === 'remove') return entries.toSpliced(indexOf(entries, old_text), 1);
  if (action !== 'add' && action !== 'replace') throw refuse('action must be add, replace or remove.');
  const added = splitEntries(content.replace(/\r\n?/g, '\n').toWellFormed());
  if (added.length === 0) throw refuse('content is empty.');
  if (mask(content).includes('[hidden-secret:'))
    throw refuse('Memory is sent with every request, so it takes no secrets.');
  return [
    ...new Set(action === 'add' ? [...entries, ...added] : entries.toSpliced(indexOf(entries, old_text), 1, ...added)),
  ];
}

export function editMemory(args: MemoryArgs, context: ToolContext): Promise<ToolOutput> {
  const book = bookOf(context.profile, args.target ?? 'memory');
  if (!book.enabled) throw refuse(`The user has switched the target "${book.target}" off.`);
  return withFileLock(book.path, async () => {
    const before = readEntries(book);
    const operations = Array.isArray(args.operations) && args.operations.length > 0 ? args.operations : [args];
    const after = operations.reduce((entries, operation) => apply(entries, operation, context), before);
    const length = lengthOf(after);
    // A file that is already over its limit may still shrink.
    if (length > book.limit && length > lengthOf(before)) {
      const advice = `Remove or merge entries, or the user can raise ${book.limitKey}. There are:\n${listed(before)}`;
      return {
        isError: true,
        content: `[full] Nothing was saved: that makes ${length} of ${book.limit} characters. ${advice}`,
      };
    }
    writeFileAtomic(book.path, after.join(SEPARATOR), {mode: 0o600});
    return {content: `Saved for later sessions. ${length} of ${book.limit} characters are used.`};
  });
}
