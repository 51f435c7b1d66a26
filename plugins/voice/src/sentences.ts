import {stripVTControlCharacters} from 'node:util';
import {Lexer, type Token} from 'marked';

/** A longer sentence is cut, so that speech starts soon and no service refuses it. */
const LONGEST = 240;
const BLOCK_MARKS = /^(?:\s*(?:>|[-*+](?=\s)|\d{1,9}[.)](?=\s)|#{1,6}(?=\s)|\[[ xX]\](?=\s)))*\s*/;
const LIST_ITEM = /^\s*([-*+]|\d+[.)])\s/;
const FENCE = /^(`{3,}(?!.*`)|~{3,})/;
/** The character after the end must have arrived: it may be a digit, or a closing quote. */
const SENTENCE_END = /[.!?…]+["'”’)*_]*(?=\s)|[。！？；]+[”’」』）*_]*(?=[^。！？；”’」』）*_])/g;
const ABBREVIATION = /(?:^|[\s(])(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|vs|cf|approx|(?:[a-zA-Z]\.)+[a-zA-Z])\.$/;
const ENTITIES: Record<string, string> = {amp: '&', lt: '<', gt: '>', quot: '"', nbsp: ' '};

function wordsOf(token: Token): string {
  if (token.type === 'html' || token.type === 'br') return ' ';
  if ('tokens' in token && token.tokens) return token.tokens.map(wordsOf).join('');
  return 'text' in token ? token.text : '';
}

/** What a person would read out: no marks, no emoji, and only the host of an address. */
function spoken(markdown: string): string {
  const text = Lexer.lexInline(markdown.normalize())
    .map(wordsOf)
    .join('')
    .replace(/https?:\/\/(?:[^\s/@]*@)?(?:www\.)?([\w.-]*\w)(?:[!-~]*[\w/])?/g, '$1')
    .replace(/&(amp|lt|gt|quot|nbsp);/g, (_, name) => ENTITIES[name] ?? '')
    .replace(/^\s*\||\|\s*$|(?<! )\*+|\*+(?! )|~~|`|\[\^\w+\]|\p{Extended_Pictographic}|\ufe0f|\u200d/gu, '')
    .replace(/\s*\|[\s|]*/g, ', ')
    .replace(/[_\s\p{Cc}]+/gu, ' ')
    .trim();
  return /[\p{L}\p{N}]/u.test(text) ? text : '';
}

/** Where the first sentence ends, if that is known yet. */
function endOfSentence(text: string): number | undefined {
  const start = text.slice(0, LONGEST);
  for (const match of start.matchAll(SENTENCE_END)) {
    const sentence = start.slice(0, match.index + match[0].length);
    const isInsideMarkup = /[`[]/.test(sentence.replace(/`[^`]*`|\[[^\]]*\]/g, ''));
    if (!isInsideMarkup && !ABBREVIATION.test(sentence)) return sentence.length;
  }
  if (text.length <= LONGEST) return undefined;
  const cut = /^.{40,}(?:[,;:]\s|[，、：])/.exec(start) ?? /^.+\s/.exec(start);
  return cut?.[0].length ?? (start.isWellFormed() ? LONGEST : LONGEST - 1);
}

/** Turns Markdown, in whatever pieces it streams, into sentences to speak. Code blocks are left out. */
export class SentenceSplitter {
  /** What is left of the current line. */
  #line = '';
  /** The start of the line has shown that it is to be spoken. */
  #isProse = false;
  #fence: string | undefined;
  #isInList = false;
  #mayBeIndentedCode = true;

  readonly #mask: (text: string) => string;

  /** `mask` sees each sentence as it was written, while a secret in it can still be recognised. */
  constructor(mask = (text: string) => text) {
    this.#mask = mask;
  }

  push(text: string): string[] {
    return text.split('\n').flatMap((part, index, parts) => {
      this.#line += part;
      return this.#read(index < parts.length - 1);
    });
  }

  #read(isWhole: boolean): string[] {
    this.#isProse ||= this.#startsProse(isWhole);
    const pieces: string[] = [];
    while (this.#isProse) {
      const end = endOfSentence(this.#line);
      if (end === undefined) break;
      pieces.push(this.#line.slice(0, end));
      this.#line = this.#line.slice(end);
    }
    if (isWhole) {
      if (this.#isProse) pieces.push(this.#line);
      [this.#line, this.#isProse] = ['', false];
    }
    return pieces.map((piece) => spoken(this.#mask(piece))).filter(Boolean);
  }

  /** Once it knows that the line is prose, it takes the marks off its start. */
  #startsProse(isWhole: boolean): boolean {
    const line = this.#line;
    const content = line.replace(BLOCK_MARKS, '');
    if (this.#fence) {
      const closing = isWhole ? /^[\s>]*(`+|~+)\s*$/.exec(line)?.[1] : undefined;
      if (closing?.startsWith(this.#fence)) this.#fence = undefined;
      return false;
    }
    if (!isWhole && (FENCE.test(content) || /^(\d*[.)]?|#+|`+|~+|\[.{0,2}|[-*+])$/.test(content))) return false;
    if (content.trim() === '') {
      this.#mayBeIndentedCode = true;
      return false;
    }
    if (this.#mayBeIndentedCode && !this.#isInList && /^( {4}|\t)/.test(line)) return false;
    this.#mayBeIndentedCode = false;
    this.#isInList = LIST_ITEM.test(line) || (this.#isInList && /^\s/.test(line));
    this.#fence = FENCE.exec(content)?.[0];
    this.#line = content;
    return !this.#fence;
  }
}

/** For a whole text, which may come from a file or from another program. */
export const sentencesOf = (markdown: string) =>
  new SentenceSplitter().push(`${stripVTControlCharacters(markdown).replace(/\r\n?/g, '\n')}\n`);
