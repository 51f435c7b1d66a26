import {Command, Flags, type Interfaces} from '@oclif/core';
import {type Host, hostOf} from './host.ts';
import {trapInterrupts} from './interrupts.ts';
import {inert} from './text.ts';

type Output = Record<string, unknown>;

/** No argument can hold a NUL, so it marks values that oclif would take for a flag. */
const LITERAL = '\0';

/**
 * The base of Hermes commands: parse, call a service, print, and return the result, which `--json`
 * prints instead. Throw a `HermesError` to fail.
 */
export abstract class HermesCommand extends Command {
  static override enableJsonFlag = true;

  static override baseFlags = {
    // The profile hook has consumed the first three by now; they are declared for the help page.
    profile: Flags.string({char: 'p', summary: 'Use this profile.', helpValue: 'NAME', helpGroup: 'GLOBAL'}),
    set: Flags.string({
      summary: 'Override a setting for this run. Repeatable.',
      helpValue: 'KEY=VALUE',
      helpGroup: 'GLOBAL',
    }),
    'trust-project': Flags.boolean({summary: 'Trust the project, for this run.', helpGroup: 'GLOBAL'}),
    verbose: Flags.boolean({char: 'v', summary: 'Show more detail, and stack traces.', helpGroup: 'GLOBAL'}),
  };

  /** False for commands that must run while `config.yaml` is broken, such as the one that edits it. */
  static needsConfig = true;

  /** A closed stdout ends a command at once, with 0. Set this if the command prints before its changes are made. */
  static outlivesReader = false;

  protected get host(): Host {
    return hostOf(this.config);
  }

  #interrupts: AbortSignal | undefined;

  /** From the first call on, Ctrl+C and SIGTERM fire this signal instead of ending the process. */
  protected interrupts(): AbortSignal {
    this.#interrupts ??= trapInterrupts().signal;
    return this.#interrupts;
  }

  /** Writes a line of the result to stdout, unless `--json` replaces it. A terminal gets it inert. */
  override log(message = ''): void {
    if (!this.jsonEnabled()) process.stdout.write(`${process.stdout.isTTY ? inert(message) : message}\n`);
  }

  /** Writes a remark that is not part of the result to stderr. */
  protected note(message: string): void {
    process.stderr.write(`${inert(message)}\n`);
  }

  override logJson(value: unknown): void {
    process.stdout.write(`${JSON.stringify(value, null, process.stdout.isTTY ? 2 : 0)}\n`);
  }

  /** Errors are presented in one place, after the command has ended. */
  protected override async catch(error: Error): Promise<never> {
    throw error;
  }

  /** Unlike oclif's, takes `--query=-v` literally, gives a flag one value, and leaves stdin alone. */
  protected override async parse<F extends Output, B extends Output, A extends Output>(
    options: Interfaces.Input<F, B, A> = this.ctor as unknown as Interfaces.Input<F, B, A>,
  ): Promise<Interfaces.ParserOutput<F, B, A>> {
    const input = {
      ...options,
      baseFlags: options.baseFlags,
      enableJsonFlag: options.enableJsonFlag,
      strict: options.strict,
      args: mapValues(options.args ?? {}, (arg) => ({...arg, ignoreStdin: true})),
      flags: mapValues(options.flags ?? {}, takeValuesLiterally),
    };
    const end = this.argv.includes('--') ? this.argv.indexOf('--') : this.argv.length;
    const argv = this.argv.map((word, index) =>
      index < end ? word.replace(/^(--[\w-]+=)(?=-\D)/, `$1${LITERAL}`) : word,
    );
    return super.parse(input as Interfaces.Input<F, B, A>, argv);
  }
}

function mapValues(record: object, change: (value: object) => object): Record<string, object> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

function takeValuesLiterally(definition: object): object {
  const flag = definition as Interfaces.Flag<unknown>;
  if (flag.type !== 'option') return flag;
  const parse: typeof flag.parse = (value, ...rest) => flag.parse(value.replace(LITERAL, ''), ...rest);
  return {...flag, multipleNonGreedy: true, parse};
}
