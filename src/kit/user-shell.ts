import {stripVTControlCharacters} from 'node:util';
import type {PluginApi} from './api.ts';
import {runProcess} from './process.ts';

const KEEP_BYTES = 50_000;

interface ShellOptions {
  cwd: string;
  signal: AbortSignal;
  shell?: string | undefined;
  args?: string[];
  timeoutMs?: number;
}

/** Runs a command that the user wrote, and returns its output and how it ended. */
export async function runShell(api: PluginApi, command: string, options: ShellOptions): Promise<string> {
  const {shell = '/bin/sh', args = [], ...limits} = options;
  const {stdout, exitCode, stopped} = await runProcess(shell, ['-c', command, shell, ...args], {
    ...limits,
    env: api.childEnv(),
    mergeOutput: true,
    keepBytes: KEEP_BYTES,
  });
  const gap = stdout.omittedBytes > 0 ? `\n[… ${stdout.omittedBytes} bytes left out …]\n` : '';
  const output = api.mask(stripVTControlCharacters(stdout.head + gap + stdout.tail)).trimEnd();
  const ending = stopped ? {timeout: '[timed out]', abort: '[interrupted]'}[stopped] : exitCode && `[exit ${exitCode}]`;
  return [output, ending].filter(Boolean).join('\n') || '[no output]';
}
