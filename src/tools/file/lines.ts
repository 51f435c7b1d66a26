import {streamDecoder} from '../../kit/encoding.ts';
import {lineEnding} from '../../kit/text.ts';

export interface Line {
  text: string;
  /** More than `text` has, when the line was cut. */
  length: number;
}

/** Splits a stream of bytes into lines, and holds at most `longest` characters of each. */
export class LineSplitter {
  readonly encoding: string;
  readonly #decoder: ReturnType<typeof streamDecoder>;
  readonly #longest: number;
  #separator: string | undefined;
  #text = '';
  #length = 0;

  constructor(encoding: string, longest: number) {
    this.encoding = encoding;
    this.#decoder = streamDecoder(encoding);
    this.#longest = longest;
  }

  push(chunk: Buffer): Generator<Line> {
    return this.#split(this.#decoder.write(chunk));
  }

  *#split(text: string): Generator<Line> {
    if (!text) return;
    this.#separator ??= lineEnding(text).slice(-1);
    let start = 0;
    for (let end = text.indexOf(this.#separator); end >= 0; end = text.indexOf(this.#separator, start)) {
      this.#append(text.slice(start, end));
      yield this.#take();
      start = end + 1;
    }
    this.#append(text.slice(start));
  }

  /** What the decoder held back, and the last line if no line ending follows it. */
  end(): Line[] {
    const lines = [...this.#split(this.#decoder.end() ?? '')];
    return this.#length > 0 ? [...lines, this.#take()] : lines;
  }

  #append(text: string): void {
    if (this.#length < this.#longest) this.#text += text.slice(0, this.#longest - this.#length);
    this.#length += text.length;
  }

  #take(): Line {
    const extra = this.#text.endsWith('\r') ? 1 : 0;
    const line = {text: extra ? this.#text.slice(0, -1) : this.#text, length: this.#length - extra};
    this.#text = '';
    this.#length = 0;
    return line;
  }
}
