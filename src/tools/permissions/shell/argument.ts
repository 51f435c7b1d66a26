/** Stands in a text for a part that is not known yet but is a plain name, such as a date or a match of `*.ts`. */
export const SOME_NAME = '\ue000';
/** Stands for a part that could be anything: a flag, an absolute path, more shell code. */
export const ANYTHING = '\ue001';
/** Stands for what `curl` or `wget` fetches. */
export const DOWNLOADED = `${ANYTHING}\ue002`;
/** What `$!` expands to. */
export const OWN_JOB = `${SOME_NAME}job`;
/** What `<(…)` expands to. */
export const PIPE_PATH = '/dev/fd/63';

/** A word of a command after expansion and quote removal. */
export interface Argument {
  text: string;
  /** How it was written. */
  source: string;
  /** The shell will match it against file names. */
  glob?: boolean;
  /** It came from a variable or a substitution. */
  computed?: boolean;
}

export const literal = (text: string): Argument => ({text, source: text});
export const textsOf = (args: readonly Argument[]) => args.map((arg) => arg.text);
export const isKnown = (text: string) => !text.includes(SOME_NAME) && !text.includes(ANYTHING);
export const readable = (text: string) =>
  text.replaceAll(DOWNLOADED, '…').replaceAll(SOME_NAME, '…').replaceAll(ANYTHING, '…');

/** Whether a path stays below the folder that it is relative to, going by its text. */
export const isLocal = (text: string) => !/^[/~]|(^|\/)\.\.(\/|$)/.test(text) && !text.includes(ANYTHING);
