import {type CommandOptions, HermesError, type PluginApi} from 'hermes/kit';
import {InterruptedError, oneLine} from 'hermes/shared';
import {goalSettings} from './settings.ts';

const CANNOT_RUN: Record<number, string> = {126: 'is not executable', 127: 'was not found'};

/** Runs a check. Throws when that gave no verdict, because it could not start or did not end. */
export async function runCheck(
  api: PluginApi,
  command: string,
  options: Pick<CommandOptions, 'cwd' | 'signal' | 'confine'>,
) {
  const seconds = api.profile.get(goalSettings.checkTimeout);
  const {exitCode, stopped, output} = await api.runCommand(command, {
    ...options,
    pipefail: true,
    timeoutMs: seconds * 1000,
  });
  if (stopped === 'abort') throw new InterruptedError();
  if (stopped) throw new HermesError('check_timeout', `It was stopped after ${seconds} s (goals.check_timeout).`);
  if (CANNOT_RUN[exitCode]) {
    const said = oneLine(output.trim().split('\n').at(-1) ?? '', 300);
    throw new HermesError('check_cannot_run', `A program in it ${CANNOT_RUN[exitCode]}. ${said}`.trim());
  }
  return {exitCode, output: output.trim()};
}
