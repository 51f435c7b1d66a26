import type {Image} from './messages.ts';

export const SURFACES = ['cli', 'gateway'] as const;
export type Surface = (typeof SURFACES)[number];

export interface SlashCommandInfo {
  /** Without the slash. Names and aliases ignore case. */
  name: string;
  description: string;
  /** The heading in help, such as Session, Configuration, Tools & Skills or Info. */
  category: string;
  aliases?: readonly string[] | undefined;
  /** Such as `[on|off]` or `<name>`. */
  argsHint?: string | undefined;
  subcommands?: readonly string[] | undefined;
  /** Where it is offered; everywhere by default. */
  surfaces?: readonly Surface[] | undefined;
  /** A key of `config.yaml` that, when true, offers it on the other surfaces too. */
  configGate?: string | undefined;
}

/** What the client should do after a slash command, in this order. */
export interface SlashResult {
  /** Go on in this open session instead. */
  session_id?: string | undefined;
  /** Show this as it is. */
  text?: string | undefined;
  /** Show this unified diff. */
  diff?: string | undefined;
  /** Something that only the client can do, such as `quit`. */
  action?: {name: string; args: string} | undefined;
  /** Submit this as the user's prompt. */
  prompt?: string | undefined;
  /** What goes with that prompt, as in `prompt.submit`. */
  attachments?: {name: string; text: string}[] | undefined;
  images?: Image[] | undefined;
}
