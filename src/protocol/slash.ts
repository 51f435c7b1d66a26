import type {Image} from './messages.ts';

/** What a client can do, which decides the slash commands that it is offered and how they answer. */
export interface ClientAbilities {
  /** Its user owns this machine and sits at it, so commands may widen permissions, write files and save settings. */
  local?: boolean | undefined;
  /** The names of the `SlashResult` actions that it performs. */
  actions?: readonly string[] | undefined;
  /** It runs one prompt and no more, so it is offered only the commands that start a turn. */
  turnsOnly?: boolean | undefined;
}

/** A short way to say whether a client is local, which is `cli`, or not. */
export type Surface = 'cli' | 'gateway';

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
  /** Whether it stands for a skill, or is one of the user's quick commands. The default is `command`. */
  kind?: 'command' | 'skill' | 'quick' | undefined;
  /** It returns a `prompt`, so `hermes -z "/NAME"` may run it. */
  startsTurn?: boolean | undefined;
  /** It is offered only to a client that performs this action. */
  needsAction?: string | undefined;
  /** `['cli']` offers it only to local clients. By default every client gets it. */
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
