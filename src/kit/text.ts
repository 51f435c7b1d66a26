// Everything that a terminal would act on, apart from tab and line feed, and the bidirectional overrides.
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const ACTIVE_CHARACTERS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Makes text safe to print: control characters become visible symbols, and CRLF becomes LF. */
export function inert(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(ACTIVE_CHARACTERS, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : '\ufffd';
  });
}

const isLowSurrogate = (code: number) => code >= 0xdc00 && code <= 0xdfff;

/** The first `length` UTF-16 units at most, never ending in half a character. */
export function head(text: string, length: number): string {
  return text.slice(0, isLowSurrogate(text.charCodeAt(length)) ? length - 1 : length);
}

/** The last `length` UTF-16 units at most, never starting with half a character. */
export function tail(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(isLowSurrogate(text.charCodeAt(start)) ? start + 1 : start);
}

/** Keeps the start and the end of a text that is longer than `limit`, and says how much is missing. */
export function shorten(text: string, limit: number, {headShare = 0.5} = {}): string {
  if (text.length <= limit) return text;
  const gap = (count: number) => `\n[… ${count} characters left out …]\n`;
  const room = Math.max(0, limit - gap(text.length).length);
  const start = head(text, Math.floor(room * headShare));
  const end = tail(text, room - start.length);
  return start + gap(text.length - start.length - end.length) + end;
}

/** Text on a single printable line of at most `length` characters. */
export function oneLine(text: string, length: number): string {
  const line = inert(text.replace(/\s+/g, ' ').trim());
  return line.length > length ? `${head(line, length - 1)}…` : line;
}

/** `12,345`. Not `toLocaleString`, whose first call takes over 10 ms. */
export function groupDigits(count: number): string {
  return String(count).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

export function plural(count: number, noun: string): string {
  return `${groupDigits(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** Quotes a word so that a POSIX shell reads it back unchanged. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.split("'").join("'\\''")}'`;
}

/** A copy of JSON-like data in which each string has passed through `change`, such as `api.mask`. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change)) as T;
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)])) as T;
}

/** The line ending that most of the text uses. */
export function lineEnding(text: string): string {
  if (!text.includes('\r')) return '\n';
  if (!text.includes('\n')) return '\r';
  return text.split('\r\n').length - 1 > (text.split('\n').length - 1) / 2 ? '\r\n' : '\n';
}
