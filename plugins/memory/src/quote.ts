/** An entry, cut around the text that the model quoted from it. */
export interface Quote {
  index: number;
  before: string;
  after: string;
}

const BULLET = String.raw`[^\S\n]*(?:(?:[-*+•]|\d+[.)])[^\S\n]+)?`;
const ENDS_IN_BULLET = new RegExp(`(^|\\n)${BULLET}$`);
/** The second kind needs no space after it. */
const SENTENCE_END = /[.!?;][^\S\n]+|[。！？；]/g;

/** The ways in which a quote can fit, from the best to the worst: an entry, a line, whole words, anything. */
const FITS: ((quote: Quote) => boolean)[] = [
  ({before, after}) => !before && !after,
  ({before, after}) => ENDS_IN_BULLET.test(before) && /^[^\S\n]*(\n|$)/.test(after),
  ({before, after}) => !/[\p{L}\p{N}]$/u.test(before) && !/^[\p{L}\p{N}]/u.test(after),
  () => true,
];

/** The places that `text` fits best. A model cannot tell how an accent or a space was typed, so those may differ. */
export function findQuotes(entries: readonly string[], text: string): Quote[] {
  const words = text.normalize().trim().split(/\s+/);
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('\\s+'), 'g');
  const quotes = entries.flatMap((entry, index) =>
    Array.from(entry.normalize().matchAll(pattern), ({0: found, index: start, input}) => ({
      index,
      before: input.slice(0, start),
      after: input.slice(start + found.length),
    })),
  );
  return FITS.map((fits) => quotes.filter(fits)).find((found) => found.length > 0) ?? [];
}

/**
 * The entry with `content` in place of the quote. Models often quote a part and write the whole fact anew,
 * so words that `content` repeats from either side of the quote are not doubled.
 */
export function replaceQuote({before, after}: Quote, content: string): string {
  const lower = content.toLowerCase();
  const repeatsFrom = ({index}: {index: number}) => lower.startsWith(before.slice(index).toLowerCase());
  const repeatsUpTo = ({index}: {index: number}) => lower.endsWith(after.slice(0, index).toLowerCase());
  const start = [...before.matchAll(/(?<!\S)\S|(?<=[。！？；，])/g)].find(repeatsFrom)?.index ?? before.length;
  const end = [...after.matchAll(/(?<=\S)(?=[.,;!?]?(\s|$)|[。！？；，])/g)].findLast(repeatsUpTo)?.index ?? 0;
  return before.slice(0, start) + content + after.slice(end);
}

/** The entry without the quoted fact. That is a clause if the quote is all of one, and else its sentence or line. */
export function removeQuote({before, after}: Quote, text: string): string {
  const lineStart = before.lastIndexOf('\n') + 1;
  const bullet = new RegExp(`^${BULLET}`).exec(before.slice(lineStart))?.[0] ?? '';
  const textStart = lineStart + bullet.length;
  const earlier = [...before.slice(textStart).matchAll(SENTENCE_END)].at(-1);
  const start = textStart + (earlier ? earlier.index + earlier[0].length : 0);

  const comma = /[,，、]\s*$/.exec(before);
  if (comma && /^([,，、.;!?。；！？\n]|$)/.test(after)) return before.slice(0, comma.index) + after;
  if (start === before.length && /^[,，、]/.test(after)) return before + after.slice(1).replace(/^ +/, '');

  const endsSentence = /[.!?;。！？；]$/.test(text.trim()) && !/^\w/.test(after);
  const restOfSentence = endsSentence ? /^ */ : new RegExp(`^.*?(${SENTENCE_END.source}|$)`, 'm');
  const rest = after.replace(restOfSentence, '');
  if (!/^(\n|$)/.test(rest)) return before.slice(0, start) + rest;
  return earlier ? before.slice(0, start).trimEnd() + rest : before.slice(0, lineStart) + rest.slice(1);
}
