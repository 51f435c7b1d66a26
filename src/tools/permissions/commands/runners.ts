import {type Argument, textsOf} from '../shell/argument.ts';
import {parseOptions} from './options.ts';
import {type Outcome, type PackageRun, RUNS, type Table} from './outcome.ts';

export const PACKAGE_FLAGS = '-w -C -F --prefix --workspace --filter --cwd --dir --registry';

/** The commands of a package manager that run scripts under other names. Each script's `pre` and `post` run too. */
const LIFECYCLES: [RegExp, string[]][] = [
  [/^(install|i|ci|)$/, ['install', 'prepare']],
  [/^(t|tst)$/, ['test']],
  [/^pack$/, ['pack', 'prepare']],
];
const NPM_SCRIPT_COMMANDS = /^(test|start|stop|restart|version)$/;

/** The scripts that `npm`, `pnpm`, `yarn` or `bun` runs with these arguments. All but npm take a script's bare name. */
export function packageRun(isNpm: boolean, args: Argument[]): PackageRun[] {
  // For pnpm, `-w` stands for the root and takes no value.
  const valued = isNpm ? PACKAGE_FLAGS : PACKAGE_FLAGS.replace('-w ', '');
  const options = parseOptions(args, valued);
  const words = [...options.operands];
  const workspaces = textsOf(options.values('-w -F --workspace --filter'));
  if (options.flags.some((flag) => /^(-r|--recursive|--workspaces|--ws)$/.test(flag))) workspaces.push('*');
  if (!isNpm && words[0]?.text === 'workspace') workspaces.push(...textsOf(words.splice(0, 2).slice(1)));

  const isRun = /^run(-script)?$/.test(words[0]?.text ?? '');
  const [script, ...rest] = words.slice(isRun ? 1 : 0);
  const name = script?.text ?? '';
  const lifecycle = isRun ? undefined : LIFECYCLES.find(([command]) => command.test(name))?.[1];
  if (lifecycle ? options.has('--ignore-scripts') : isNpm && !isRun && !NPM_SCRIPT_COMMANDS.test(name)) return [];
  const given = isNpm || !script ? rest : args.slice(args.indexOf(script) + 1).filter(({text}) => text !== '--');
  const folders = textsOf(options.values('-C --prefix --cwd --dir'));
  const mayBeProgram = !isNpm && !lifecycle && !/^(init|link|unlink|patch|info|set|env|node)$/.test(name);
  return [{kind: 'package', names: lifecycle ?? [name], args: given, folders, workspaces, mayBeProgram}];
}

export const scriptsRun = (names: string[]): PackageRun => ({
  kind: 'package',
  names,
  args: [],
  folders: [],
  workspaces: [],
});

function make(args: Argument[]): Outcome {
  const options = parseOptions(args, '-C -f -I -o -W --directory --file --makefile');
  if (options.has('-n -q --dry-run --just-print --question')) return RUNS;
  const words = textsOf(options.operands);
  const variables = words.flatMap((word): [string, string][] => {
    const [, name, value = ''] = /^(\w+):?=(.*)/s.exec(word) ?? [];
    return name ? [[name, value]] : [];
  });
  // A number is the value of `-j`, which may also stand alone.
  const goals = words.filter((word) => !/=|^\d+$/.test(word));
  const files = textsOf(options.values('-f --file --makefile'));
  const folders = textsOf(options.values('-C --directory'));
  return {...RUNS, opens: [{kind: 'make', goals, variables, files, folders}]};
}

/** Programs that run what a project's own files define. */
export const RUNNERS: Table = {
  'make gmake': make,
  'npm-run-all npm-run-all2 run-s run-p': (args) => {
    const names = textsOf(parseOptions(args).operands).map((task) => task.split(' ')[0] ?? '');
    return {...RUNS, opens: [scriptsRun(names)]};
  },
  concurrently: (args) => {
    const commands = textsOf(parseOptions(args, '-n -c -p -s -m --names --prefix-colors --prefix --success').operands);
    const shorthand = /^(npm|pnpm|yarn|bun):/;
    const names = commands.filter((each) => shorthand.test(each)).map((each) => each.replace(shorthand, ''));
    return {...RUNS, scripts: commands.filter((each) => !shorthand.test(each)), opens: [scriptsRun(names)]};
  },
};
