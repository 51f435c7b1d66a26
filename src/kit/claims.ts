import {readFileSync} from 'node:fs';
import {errorCode} from '../protocol/errors.ts';

interface Claim {
  pid: number;
  /** Tells the process from a later one with the same pid, where the system has a `/proc`. */
  birth: string | undefined;
  at: number;
  /** Tells two claims of one process apart. */
  nonce: number;
}

/** A text to store with work that this process holds, from which `liveHolder` tells whether it still runs. */
export function newClaim(): string {
  const claim: Claim = {pid: process.pid, birth: inspect(process.pid)?.birth, at: Date.now(), nonce: Math.random()};
  return JSON.stringify(claim);
}

/** The pid of the process that made a claim, if it still runs. */
export async function liveHolder(stored: string | null): Promise<number | undefined> {
  if (stored === null) return undefined;
  const claim = JSON.parse(stored) as Claim;
  return (await isAlive(claim)) ? claim.pid : undefined;
}

async function isAlive({pid, birth, at}: Claim): Promise<boolean> {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return false;
  }
  const found = birth === undefined ? undefined : inspect(pid);
  return found ? !found.isZombie && found.birth === birth : !(await isYoungerThan(pid, at));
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

/** A process that started after a claim was made cannot have made it. False when `ps` cannot tell. */
async function isYoungerThan(pid: number, time: number): Promise<boolean> {
  const {spawnSync} = await import('node:child_process');
  const {stdout} = spawnSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], {
    encoding: 'utf8',
    env: {LC_ALL: 'C', TZ: 'UTC'},
    timeout: 2000,
  });
  return Date.parse(`${stdout?.trim()} UTC`) > time + 1000;
}
