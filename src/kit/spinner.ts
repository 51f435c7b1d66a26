import {oneLine} from './text.ts';

/** Shows a spinner on a terminal while `work` runs. */
export async function withSpinner<T>(text: string, work: () => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work();
  const {default: ora} = await import('ora');
  // Hiding the cursor or holding stdin would make ora handle Ctrl+C itself.
  const spinner = ora({text: oneLine(text, 70), discardStdin: false, hideCursor: false}).start();
  try {
    return await work();
  } finally {
    spinner.stop();
  }
}
