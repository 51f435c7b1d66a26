import {inert} from 'hermes/kit';
import {oneLine} from 'hermes/shared';

/** Lines on stderr, above a spinner where there is a terminal to show one. */
export interface Progress {
  isAnimated: boolean;
  show(activity: string): void;
  print(text: string): void;
  stop(): void;
}

const write = (text: string) => void process.stderr.write(`${inert(text)}\n`);

export async function openProgress({animated}: {animated: boolean}): Promise<Progress> {
  if (!animated || !process.stderr.isTTY || process.env.TERM === 'dumb') {
    return {isAnimated: false, show() {}, print: write, stop() {}};
  }
  const {default: ora} = await import('ora');
  // Hiding the cursor or holding stdin would make ora handle Ctrl+C itself.
  const spinner = ora({stream: process.stderr, discardStdin: false, hideCursor: false});
  return {
    isAnimated: spinner.isEnabled,
    show(activity) {
      if (!spinner.isEnabled) return;
      spinner.text = oneLine(activity.toWellFormed(), Math.max(10, (process.stderr.columns || 80) - 4));
      if (!spinner.isSpinning) spinner.start();
    },
    print(text) {
      spinner.clear();
      write(text);
    },
    stop: () => void spinner.stop(),
  };
}
