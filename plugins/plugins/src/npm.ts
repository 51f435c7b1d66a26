import {existsSync} from 'node:fs';
import {delimiter, dirname, join} from 'node:path';
import {HermesError, runProcess} from 'hermes/kit';
import {InterruptedError, tail} from 'hermes/shared';

export type Npm = (args: string[], cwd: string) => Promise<void>;

/** The npm on the PATH, else the one that came with the running Node. */
function findNpm(path: string): [string, ...string[]] {
  for (const folder of [...path.split(delimiter).filter(Boolean), dirname(process.execPath)]) {
    // On Windows `npm` is a batch file, which only a shell can start.
    const script = join(folder, 'node_modules', 'npm', 'bin', 'npm-cli.js');
    if (existsSync(script)) return [process.execPath, script];
    if (existsSync(join(folder, 'npm'))) return [join(folder, 'npm')];
  }
  throw new HermesError('npm_missing', `This needs npm, which is neither on the PATH nor beside ${process.execPath}.`, {
    suggestion: 'Install npm. A plugin without dependencies can be linked without it: `hermes plugins link FOLDER`.',
  });
}

/** Runs npm in `env`, so that no install script sees a provider's key. A failure carries npm's own words. */
export function npmIn(env: Record<string, string>): Npm {
  return async (args, cwd) => {
    const [program, ...first] = findNpm(env.PATH ?? '');
    const interrupt = new AbortController();
    const stop = () => interrupt.abort();
    process.on('SIGINT', stop);
    const {exitCode, stdout, stopped} = await runProcess(program, [...first, ...args], {
      cwd,
      env: {
        ...env,
        PATH: [env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter),
        npm_config_global: 'false',
        npm_config_update_notifier: 'false',
      },
      mergeOutput: true,
      signal: interrupt.signal,
    }).finally(() => process.off('SIGINT', stop));
    if (stopped) throw new InterruptedError();
    if (exitCode === 0) return;
    const output = tail((stdout.tail || stdout.head).replace(/^npm (error|ERR!) ?/gm, '').trim(), 4000);
    throw new HermesError('npm_failed', `npm ${args[0]} failed with exit code ${exitCode}:\n${output}`);
  };
}
