import {spawnSync} from 'node:child_process';
import type {Contender} from '../bench/peers/index.ts';

const READ_ONLY = ['--ro-bind', '/', '/', '--dev', '/dev', '--die-with-parent'];

export const canConfine = () => spawnSync('bwrap', [...READ_ONLY, 'true']).status === 0;

/** A command that can write only in `home`. A small model makes up paths, and nobody approves its calls. */
export function confined(command: Contender['command'], home: string): Contender['command'] {
  return ['bwrap', ...READ_ONLY, '--bind', home, home, '--setenv', 'TMPDIR', home, ...command];
}
