import {ANYTHING, type Argument, isKnown, SOME_NAME, textsOf} from '../shell/argument.ts';
import {parseOptions} from './options.ts';
import {
  type Classifier,
  dangerous,
  housekeeping,
  type Input,
  type Outcome,
  READS,
  RUNS,
  type Table,
  writing,
} from './outcome.ts';

const AS_ANOTHER_USER = dangerous('runs as another user');
const DELETES_LIST = housekeeping('deletes files that another command lists');

interface Wrapper {
  /** Its flags that take a value. */
  valued?: string;
  /** How many operands come before the command. */
  skip?: number;
  /** The flags whose value is shell code, and those whose value is a folder to run in. */
  code?: string;
  folder?: string;
  /** What the wrapper itself amounts to. */
  own?: Outcome;
}

/** A program that runs the command in its operands. */
function wrapper({valued = '', skip = 0, code = '', folder = '', own = READS}: Wrapper = {}): Classifier {
  return (args) => {
    const options = parseOptions(args, `${valued} ${code} ${folder}`, true);
    const after = parseOptions(options.operands.slice(skip), code, true);
    const scripts = textsOf([...options.values(code), ...after.values(code)]);
    return {...own, commands: [after.operands], scripts, folders: options.values(folder)};
  };
}

/** Runs a package's program, which may be named with a version: `npx rimraf@5`. */
export const packageRunner: Classifier = (args, input) => {
  const valued = '-p -w --package --from --with --python --project --filter --workspace --extra --group --env-file';
  const outcome = wrapper({valued, code: '-c --call', folder: '--directory', own: RUNS})(args, input);
  const unversioned = (word: Argument, at: number) => (at ? word : {...word, text: word.text.replace(/(?<=.)@.*/, '')});
  return {...outcome, commands: outcome.commands?.map((command) => command.map(unversioned))};
};

function xargs(args: Argument[], input: Input | undefined): Outcome {
  const valued = '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-lines';
  const options = parseOptions(args, valued, true);
  const text = options.has('-a --arg-file') ? ANYTHING : (input?.text ?? ANYTHING);
  const items = text.split(/\s+/).filter(Boolean);
  const slot = options.values('-I -J --replace')[0]?.text ?? (options.has('-i --replace') ? '{}' : undefined);
  const {operands} = options;
  if (operands.length === 0) return READS;
  const own = operands[0]?.text === 'rm' && !isKnown(text) ? DELETES_LIST : READS;
  if (!slot) {
    const fed = items.map((item) => ({text: item, source: item === SOME_NAME || item === ANYTHING ? '…' : item}));
    return {...own, commands: [[...operands, ...fed]]};
  }
  const fill = (item: string) => operands.map((word) => ({...word, text: word.text.replaceAll(slot, () => item)}));
  return {...own, commands: (items.length > 0 ? items : ['']).map(fill)};
}

function env(args: Argument[]): Outcome {
  const options = parseOptions(args, '-u -C -S -P --unset --chdir --split-string', true);
  const command = options.operands.filter(({text}, at) => at > 0 || text !== '-');
  const split = options.values('-S --split-string');
  const runs = split.length > 0 ? {scripts: [textsOf([...split, ...command]).join(' ')]} : {commands: [command]};
  return {...(options.has('-P') ? RUNS : READS), ...runs, folders: options.values('-C --chdir')};
}

function time(args: Argument[]): Outcome {
  const options = parseOptions(args, '-f -o --format --output', true);
  const outputs = options.values('-o --output');
  return {...(outputs.length > 0 ? writing(outputs) : READS), commands: [options.operands]};
}

function parallel(args: Argument[], input: Input | undefined): Outcome {
  const words = textsOf(parseOptions(args, '-j -n -N -P --jobs', true).operands);
  const end = words.indexOf(':::');
  const code = words.slice(0, end < 0 ? undefined : end).join(' ');
  const items = end < 0 ? [input?.text ?? ANYTHING] : words.slice(end + 1);
  const fill = (item: string) => (code.includes('{}') ? code.replaceAll('{}', () => item) : `${code} ${item}`);
  return {...RUNS, scripts: items.map(fill)};
}

export const WRAPPERS: Table = {
  'sudo doas pkexec run0': wrapper({
    valued: '-u -g -h -p -C -T -U -R --user --group --host --prompt',
    folder: '-D --chdir',
    own: AS_ANOTHER_USER,
  }),
  'su runuser': (args) => ({
    ...AS_ANOTHER_USER,
    scripts: textsOf(parseOptions(args, '-c --command').values('-c --command')),
    commands: [args.slice(args.findIndex(({text}) => text === '--') + 1 || args.length)],
  }),
  chroot: wrapper({skip: 1, own: AS_ANOTHER_USER}),
  'nsenter unshare systemd-run': wrapper({valued: '-t --target', own: AS_ANOTHER_USER}),
  'timeout gtimeout': wrapper({valued: '-k -s --kill-after --signal', skip: 1}),
  'nice ionice stdbuf': wrapper({valued: '-n -c -i -o -e --adjustment'}),
  'builtin busybox': wrapper(),
  exec: wrapper({valued: '-a'}),
  'nohup setsid caffeinate unbuffer chronic xvfb-run cross-env dotenv shx': wrapper({valued: '-e -s', own: RUNS}),
  'strace ltrace valgrind': wrapper({valued: '-e -o -p -s', own: RUNS}),
  'flock taskset': wrapper({valued: '-w -E --timeout', skip: 1, code: '--command -c', own: RUNS}),
  script: (args) => ({...RUNS, scripts: textsOf(parseOptions(args, '-c --command').values('-c --command'))}),
  'npx bunx pnpx uvx': packageRunner,
  command: (args) => {
    const options = parseOptions(args, '', true);
    return options.has('-v -V') ? READS : {...READS, commands: [options.operands]};
  },
  watch: (args) => ({...READS, scripts: [textsOf(parseOptions(args, '-n --interval', true).operands).join(' ')]}),
  eval: (args) => ({...READS, scripts: [textsOf(args).join(' ')]}),
  trap: (args) => ({...RUNS, scripts: textsOf(parseOptions(args).operands.slice(0, 1)).filter((code) => code !== '-')}),
  alias: (args) => ({...RUNS, scripts: textsOf(args).flatMap((text) => /=(.*)/s.exec(text)?.[1] ?? [])}),
  env,
  time,
  xargs,
  parallel,
};
