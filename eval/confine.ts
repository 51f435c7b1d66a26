import {spawnSync} from 'node:child_process';
import {join} from 'node:path';
import type {Contender} from '../bench/peers/index.ts';

const READ_ONLY = ['--ro-bind', '/', '/', '--dev', '/dev', '--die-with-parent'];

export const canConfine = () => spawnSync('bwrap', [...READ_ONLY, 'true']).status === 0;

/** A command that can write only in `home`. A small model makes up paths, and nobody approves its calls. */
export function confined(
  command: Contender['command'],
  home: string,
  alsoWritable: string[] = [],
): Contender['command'] {
  const temp = join(home, 'tmp');
  const binds = [home, ...alsoWritable].flatMap((path) => ['--bind-try', path, path]);
  return ['bwrap', ...READ_ONLY, ...binds, '--dir', temp, '--setenv', 'TMPDIR', temp, ...command];
}
