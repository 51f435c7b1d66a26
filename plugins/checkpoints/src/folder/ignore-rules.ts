import {bytesOf} from './names.ts';

/** A pattern with more could take very long to match. Leaving it out only means that more is saved. */
const MOST_WILDCARDS = 5;

const CHARACTER_CLASSES: Record<string, string> = {
  alnum: 'a-zA-Z0-9',
  alpha: 'a-zA-Z',
  digit: '0-9',
  lower: 'a-z',
  space: '\\s',
  upper: 'A-Z',
  xdigit: '0-9a-fA-F',
};

const TOKENS = /(?<=^|\/)\*{2,}(?:\/|$)|\*+|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\.|./gs;

const literal = (text: string) => text.replace(/[^\w/\u0080-\uffff]/g, '\\$&');

function translateSet(token: string): string {
  const members = token.slice(1, -1).replace(/^[!^]|\[:(\w+):\]|\\(.)|\]/g, (found, name, escaped) => {
    if (name) return CHARACTER_CLASSES[name] ?? '';
    return escaped || found === ']' ? literal(escaped ?? found) : '^';
  });
  return `(?!/)[${members}]`;
}

function translate(token: string): string {
  if (token === '?') return '[^/]';
  if (token.startsWith('*')) return token.endsWith('/') ? '(?:.*/)?' : '[^/]*';
  if (token.startsWith('[') && token.length > 1) return translateSet(token);
  return literal(token.at(-1) ?? '');
}

interface Rule {
  pattern: RegExp;
  /** Matched against the path from the rules' folder, and not against the name alone. */
  isAnchored: boolean;
  isForFolders: boolean;
  isException: boolean;
}

function parseRule(line: string): Rule[] {
  const [, bang, glob = '', slash] = /^(!?)((?:\\.|[^\\])*?)(\/?) *$/.exec(line) ?? [];
  if (!glob || line.startsWith('#')) return [];
  const tokens = glob.replace(/^\//, '').match(TOKENS) ?? [];
  if (tokens.filter((token) => token.startsWith('*')).length > MOST_WILDCARDS) return [];
  const source = /\/\*{2,}$/.test(glob) ? [...tokens.slice(0, -1).map(translate), '.+'] : tokens.map(translate);
  try {
    const pattern = new RegExp(`^${source.join('')}$`, 's');
    return [{pattern, isAnchored: glob.includes('/'), isForFolders: Boolean(slash), isException: Boolean(bang)}];
  } catch {
    // A range that runs backwards, such as [z-a].
    return [];
  }
}

const anyOf = (rules: Rule[]) =>
  rules.length > 0 ? new RegExp(rules.map(({pattern}) => pattern.source).join('|'), 's') : undefined;

/** The patterns of one file in the format of gitignore(5), over those of the files that it overrides. */
export class IgnoreRules {
  readonly #start: number;
  readonly #rules: Rule[];
  readonly #anyName: RegExp | undefined;
  readonly #anyPath: RegExp | undefined;
  readonly #outer: IgnoreRules | undefined;

  constructor(folder: string, text: string, outer?: IgnoreRules) {
    this.#start = bytesOf(folder).replace(/\/?$/, '/').length;
    this.#rules = bytesOf(text).split('\n').flatMap(parseRule).reverse();
    // Nearly every file matches no rule, and two expressions find that out faster than a hundred.
    this.#anyName = anyOf(this.#rules.filter(({isAnchored}) => !isAnchored));
    this.#anyPath = anyOf(this.#rules.filter(({isAnchored}) => isAnchored));
    this.#outer = outer;
  }

  /** `path` is absolute. The folders above it are not judged. */
  ignores(path: string, isFolder: boolean): boolean {
    // Git matches bytes, so that `?` is only half of an `é`.
    const bytes = bytesOf(path);
    return this.ignoresBytes(bytes, bytes.slice(bytes.lastIndexOf('/') + 1), isFolder);
  }

  /** The same for a path and its last name that are spelt as bytes already, as ASCII is. */
  ignoresBytes(path: string, name: string, isFolder: boolean): boolean {
    const way = this.#anyPath ? path.slice(this.#start) : '';
    const rule =
      (this.#anyName?.test(name) || this.#anyPath?.test(way)) &&
      this.#rules.find(
        ({pattern, isAnchored, isForFolders}) => (isFolder || !isForFolders) && pattern.test(isAnchored ? way : name),
      );
    if (rule) return !rule.isException;
    return this.#outer ? this.#outer.ignoresBytes(path, name, isFolder) : false;
  }
}
