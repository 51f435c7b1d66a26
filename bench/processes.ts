import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {stripVTControlCharacters} from 'node:util';
import {killGroup, killTree} from './process-tree.ts';

export type Command = [string, ...string[]];
export interface Place {
  cwd: string;
  env: Record<string, string>;
}

const TIMEOUT_S = 180;

/** Each leads a group of its own, which Ctrl-C does not reach. */
export const running = new Set<number>();
process.on('exit', () => running.forEach(killTree));

/** The end of some output, on one line. */
export const tail = (text: string) => stripVTControlCharacters(text).replace(/\s+/g, ' ').trim().slice(-200);

/** `ended` has the wall time of the whole process, and rejects unless it succeeded. */
export function start([program, ...args]: Command, {cwd, env}: Place) {
  const startedAt = performance.now();
  const child = spawn(program, args, {cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe']});
  const {pid} = child;
  async function finish() {
    const streams = [child.stdout, child.stderr].map(async (stream) => Buffer.concat(await stream.toArray()));
    // Without an id it did not start, and this rejects with the reason.
    const exited = once(child, 'exit');
    if (!pid) await exited;
    const leader = pid as number;
    running.add(leader);
    const timer = setTimeout(killTree, TIMEOUT_S * 1000, leader);
    const [code, signal] = await exited;
    const ms = performance.now() - startedAt;
    clearTimeout(timer);
    killGroup(leader);
    running.delete(leader);
    if (ms >= TIMEOUT_S * 1000) throw new Error(`took more than ${TIMEOUT_S} s`);
    const [stdout = '', stderr = ''] = (await Promise.all(streams)).map(String);
    if (code !== 0) throw new Error(`exited with ${code ?? signal}: ${tail(stderr || stdout)}`);
    return {ms, stdout, stderr};
  }
  return {pid: pid ?? Number.NaN, ended: finish()};
}
