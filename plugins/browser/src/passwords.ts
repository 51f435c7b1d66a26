import type {Page} from 'playwright-core';

const MASK = '[hidden-secret:password]';
/** A password of this length is no part of another word by chance. */
const DISTINCT_LENGTH = 8;
/** A field whose "show password" button was pressed is plain text, but still says what it is for. */
const FIELDS = 'input[type=password i], input[autocomplete*=password i]';

/** What the password fields of a page and of its frames hold. */
export async function passwordsIn(page: Page): Promise<string[]> {
  // A frame that has not begun to load has no fields, and would never answer.
  const frames = page.frames().filter((frame) => frame.url() !== '');
  const values = frames.map((frame) =>
    frame
      .locator(FIELDS)
      .evaluateAll((fields) => fields.map((field) => (field as unknown as {value: string}).value))
      // The frame has gone or moved on, and its fields with it.
      .catch(() => []),
  );
  return (await Promise.all(values)).flat().filter((value) => value.trim());
}

/** A password as it is, and as a snapshot or JSON may spell it: with its spaces joined, and with quotes escaped. */
function spellings(password: string): string[] {
  const joined = password
    .replace(/[\u200b\u00ad]/g, '')
    .trim()
    .replace(/\s+/g, ' ');
  const escaped = [password, joined].flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]);
  return escaped.flatMap((text) => [text, text.replaceAll("'", "''")]);
}

/**
 * Masks passwords in a snapshot or a script's result. The value also shows in the names of elements around its field,
 * so it is masked everywhere. A short one counts only as a whole, which leaves refs, roles and longer words alone.
 */
export function maskPasswords(text: string, passwords: readonly string[]): string {
  const forms = [...new Set(passwords.flatMap(spellings))].filter(Boolean).sort((a, b) => b.length - a.length);
  if (forms.length === 0) return text;
  const patterns = forms.map((form) => {
    const literal = form.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return form.length >= DISTINCT_LENGTH ? literal : `(?<=^|[\\s"])(?<!^\\s*- )${literal}(?=$|[\\s"])`;
  });
  return text.replace(new RegExp(patterns.join('|'), 'gm'), MASK);
}
