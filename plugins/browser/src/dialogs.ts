import {oneLine} from 'hermes/shared';
import type {Dialog} from 'playwright-core';

const KEPT_NOTES = 3;

/**
 * Answers the dialogs of one tab. A page stands still while one is open, so a question is dismissed and shown
 * to the model. It is accepted only when the model, having read it, does the same again on purpose.
 */
export class Dialogs {
  #notes: string[] = [];
  /** The questions that the last action has raised. */
  readonly #shown = new Set<string>();
  #toAccept = new Set<string>();
  #answer: string | undefined;
  #isWaiting = false;

  /** Before an action that the model has not confirmed. */
  reset(): void {
    this.#shown.clear();
    this.#toAccept.clear();
    this.#isWaiting = false;
  }

  /** Before the last action is repeated. False when no question waits for that. */
  acceptShown(answer: string | undefined): boolean {
    if (!this.#isWaiting) return false;
    this.#toAccept = new Set(this.#shown);
    this.#answer = answer;
    this.#isWaiting = false;
    return true;
  }

  handle(dialog: Dialog): void {
    const text = dialog.type() === 'beforeunload' ? 'Leave the page? Changes may not be saved.' : dialog.message();
    const shown = oneLine(text, 500);
    const isAccepted = dialog.type() === 'alert' || this.#toAccept.delete(text);
    if (!isAccepted) {
      this.#shown.add(text);
      this.#isWaiting = true;
    }
    const note = isAccepted
      ? `[Accepted a dialog: ${shown}]`
      : `[The page asked: ${shown}\nThe answer was Cancel. If OK is what the user wants, browser_confirm repeats your action and accepts.]`;
    this.#notes = [...this.#notes, note].slice(-KEPT_NOTES);
    // It fails when the page has gone meanwhile.
    (isAccepted ? dialog.accept(this.#answer ?? dialog.defaultValue()) : dialog.dismiss()).catch(() => {});
  }

  /** What to tell the model of the dialogs since the last time. */
  report(): string {
    return this.#notes.splice(0).join('\n');
  }
}
