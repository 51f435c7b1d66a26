import {readFileSync} from 'node:fs';
import {errorCode} from '../protocol/errors.ts';

/** A process on this machine that holds something, with what tells it from a later one that has the same pid. */
export interface Holder {
  pid: number;
  /** When it started, by the count of a system that has a `/proc`. */
  birth?: string | undefined;
  /** A time at which it was running. */
  at?: number | undefined;
}

/** `ps` gives a start in whole seconds. */
const START_PRECISION_MS = 1000;

export const thisProcess = (): Holder => ({pid: process.pid, birth: inspect(process.pid)?.birth, at: Date.now()});

/** A text to store with work that this process holds, from which `liveHolder` tells whether it still runs. */
export function newClaim(): string {
  // The nonce tells two claims of one process apart.
  return JSON.stringify({...thisProcess(), nonce: Math.random()});
}

/** The pid of the process that made a claim, if it still runs. */
export function liveHolder(stored: string | null): number | undefined {
  if (stored === null) return undefined;
  const holder = JSON.parse(stored) as Holder;
  return isAlive(holder) ? holder.pid : undefined;
}

/** A process that is paused, or whose machine has slept, is alive however long it has been silent. */
export function isAlive({pid, birth, at}: Holder): boolean {
  if (!(pid > 0)) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return false;
  }
  const found = inspect(pid);
  if (found?.isZombie) return false;
  if (found && birth !== undefined) return found.birth === birth;
  return at === undefined || !startedAfter(pid, at + START_PRECISION_MS);
}

function inspect(pid: number): {birth: string; isZombie: boolean} | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // From the third field on; the second is the program's name, which may hold spaces.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return {birth: `${boot}/${fields[19]}`, isZombie: fields[0] === 'Z'};
  } catch {
    return undefined;
  }
}

/** False when `ps` cannot tell. */
function startedAfter(pid: number, time: number): boolean {
  if (time >= Date.now()) return false;
  const {spawnSync} = process.getBuiltinModule('node:child_process');
  const {stdout} = spawnSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: {LC_ALL: 'C', TZ: 'UTC'},
    timeout: 2000,
  });
  return Date.parse(`${stdout?.trim()} UTC`) > time;
}
