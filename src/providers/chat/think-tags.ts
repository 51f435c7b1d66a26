import type {Emit} from '../adapter.ts';

const OPENING_TAGS = ['<think>', '<thinking>', '<thought>'];
/** White space is held back while a tag may follow, and searched again with each piece. */
const LONGEST_LEAD = 1000;

/** Separates reasoning that opens a reply in tags from the answer. A tag later on is part of the answer. */
export class ThinkTagSplitter {
  private state: 'start' | 'reasoning' | 'after' | 'answer' = 'start';
  private closingTag = '';
  /** Text that may turn out to be part of a tag. */
  private held = '';
  private readonly emit: Emit;

  constructor(emit: Emit) {
    this.emit = emit;
  }

  push(text: string): void {
    this.held += text;
    if (this.state === 'start') this.readOpening();
    if (this.state === 'reasoning') this.readReasoning();
    if (this.state === 'after') {
      this.held = this.held.trimStart();
      if (this.held) this.state = 'answer';
    }
    if (this.state === 'answer') this.flush();
  }

  flush(): void {
    this.release(this.held.length);
  }

  private release(length: number): void {
    const text = this.held.slice(0, length);
    this.held = this.held.slice(length);
    if (text) this.emit({type: this.state === 'reasoning' ? 'reasoning' : 'text', text});
  }

  private readOpening(): void {
    const start = this.held.trimStart();
    const tag = OPENING_TAGS.find((candidate) => start.startsWith(candidate));
    if (tag) {
      this.state = 'reasoning';
      this.closingTag = `</${tag.slice(1)}`;
      this.held = start.slice(tag.length);
    } else if (this.held.length > LONGEST_LEAD || !OPENING_TAGS.some((candidate) => candidate.startsWith(start))) {
      this.state = 'answer';
    }
  }

  private readReasoning(): void {
    const end = this.held.indexOf(this.closingTag);
    if (end >= 0) {
      this.release(end);
      this.held = this.held.slice(this.closingTag.length);
      this.state = 'after';
      return;
    }
    const bracket = this.held.lastIndexOf('<');
    const mayClose = bracket >= 0 && this.closingTag.startsWith(this.held.slice(bracket));
    this.release(mayClose ? bracket : this.held.length);
  }
}
