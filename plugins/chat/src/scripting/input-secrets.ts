import type {Prompt} from 'hermes/kit';

const MASK = /(\[hidden-secret:[\w.-]*\])/;
const MASKS = new RegExp(MASK, 'g');
/** How many places are tried for the end of a secret that itself holds the text that follows it. */
const MAX_TRIES = 8;

/**
 * Keeps the secrets of the user's own input from the model, and puts them back where its answer repeats them. Each
 * gets a mask of its own, so that it is never mixed up with another, or with one from a file or an earlier run.
 */
export class InputSecrets {
  readonly #mask: (text: string) => string;
  readonly #labels = new Map<string, string>();
  readonly #values = new Map<string, string>();

  constructor(mask: (text: string) => string) {
    this.#mask = mask;
  }

  hideIn(prompt: Prompt): Prompt {
    const attachments = prompt.attachments?.map((each) => ({...each, text: this.#hide(each.text)}));
    return {...prompt, text: this.#hide(prompt.text), attachments};
  }

  /** In an answer that is JSON, a mask stands inside a string. */
  restore(answer: string, isJson: boolean): string {
    return answer.replace(MASKS, (label) => {
      const value = this.#values.get(label) ?? label;
      return isJson ? JSON.stringify(value).slice(1, -1) : value;
    });
  }

  /** Masking leaves the text between secrets as it is, so each secret is what lies between two such pieces. */
  #hide(text: string): string {
    const masked = this.#mask(text);
    if (masked === text) return text;
    const pieces = masked.split(MASK);
    let at = pieces[0]?.length ?? 0;
    for (let index = 1; index < pieces.length; index += 2) {
      const [mask = '', after = ''] = [pieces[index], pieces[index + 1]];
      const end = index + 2 === pieces.length ? text.length - after.length : this.#endOf(mask, after, text, at);
      if (end <= at) return masked;
      pieces[index] = this.#labelFor(text.slice(at, end), mask);
      at = end + after.length;
    }
    return pieces.join('');
  }

  #endOf(mask: string, after: string, text: string, start: number): number {
    const first = text.indexOf(after, start + 1);
    for (let end = first, tries = 0; end >= 0 && tries < MAX_TRIES; end = text.indexOf(after, end + 1), tries++) {
      if (this.#mask(text.slice(start, end)) === mask) return end;
    }
    // A line of a private key is not recognised by itself.
    return after === '' ? -1 : first;
  }

  #labelFor(value: string, mask: string): string {
    if (value === mask) return mask;
    const label =
      this.#labels.get(value) ?? `${mask.slice(0, -1).slice(0, 66)}.${Math.random().toString(36).slice(2, 9)}]`;
    this.#labels.set(value, label);
    this.#values.set(label, value);
    return label;
  }
}
