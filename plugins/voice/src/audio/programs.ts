import {mkdtemp, rm} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {findProgram, type PluginApi, type ProcessOptions, type ProcessResult, runProcess} from 'hermes/kit';
import {oneLine} from 'hermes/shared';

export type Command = readonly [program: string, ...args: string[]];
export type Machine = Pick<PluginApi, 'profile' | 'childEnv'>;

export function isInstalled(machine: Machine, program: string): boolean {
  return findProgram(program, machine.childEnv().PATH) !== undefined;
}

export function run(machine: Machine, [program, ...args]: Command, options: Partial<ProcessOptions>) {
  return runProcess(program, args, {cwd: process.cwd(), env: machine.childEnv(), keepBytes: 4096, ...options});
}

/** A program's last words. */
export function complaintOf({stderr, exitCode}: ProcessResult): string {
  const line = `${stderr.head}${stderr.tail}`.trim().split('\n').at(-1);
  return oneLine(line || `it exited with ${exitCode}`, 200).replace(/\.$/, '');
}

export async function withTemporaryFile<T>(name: string, use: (path: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'hermes-voice-'));
  try {
    return await use(join(folder, name));
  } finally {
    await rm(folder, {recursive: true, force: true});
  }
}
