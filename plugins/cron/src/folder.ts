import {statSync} from 'node:fs';
import {resolve} from 'node:path';
import {type PluginApi, UsageError} from 'hermes/kit';
import {expandHome, oneLine, shellQuote} from 'hermes/shared';

/** The absolute path of a job's folder, on the machine where its commands run. */
export async function jobFolder(api: PluginApi, given: string | undefined): Promise<string> {
  const {TERMINAL_ENV, TERMINAL_CWD} = api.childEnv();
  if (TERMINAL_ENV?.toLowerCase() !== 'ssh') {
    const path = resolve(expandHome(given ?? '.'));
    if (statSync(path, {throwIfNoEntry: false})?.isDirectory()) return path;
    throw new UsageError('no_such_folder', `The working folder ${path} does not exist.`);
  }
  const folder = given ?? TERMINAL_CWD ?? '.';
  const command = `cd && cd ${shellQuote(folder.replace(/^~(\/|$)/, './'))} && pwd -P`;
  const {exitCode, output} = await api.runCommand(command, {cwd: '/', timeoutMs: 60_000});
  if (exitCode === 0) return output.trimEnd().split('\n').at(-1) ?? folder;
  throw new UsageError('no_such_folder', `Cannot use the working folder ${folder} over ssh: ${oneLine(output, 300)}`);
}
