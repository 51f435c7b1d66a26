import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {unable} from './measure.ts';

const MS_PER_TICK = 10;
const FORKED_WITHOUT_EXEC = 0x40;
const hasProc = existsSync('/proc/self/stat');

function read(pid: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1');
  } catch {
    // It has just ended.
    return '';
  }
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** A process and its living descendants. */
function tree(root: number) {
  if (!hasProc) unable("needs Linux's /proc");
  const all = readdirSync('/proc')
    .filter(Number)
    .map((pid) => {
      const stat = read(pid, 'stat');
      const fields = stat
        .slice(stat.lastIndexOf(')') + 2)
        .split(' ')
        .map(Number);
      // The four times are its own and those of the children that it has waited for.
      return {pid: Number(pid), parent: fields[1], flags: fields[6] ?? 0, ticks: sum(fields.slice(11, 15))};
    });
  const found = all.filter(({pid}) => pid === root);
  for (const {pid} of found) found.push(...all.filter(({parent}) => parent === pid));
  return found;
}

export const cpuMs = (root: number) => sum(tree(root).map(({ticks}) => ticks)) * MS_PER_TICK;

/** The sum of each living process's peak. A fresh fork is left out, as it only mirrors its parent. */
export function peakMiB(root: number): number {
  const own = tree(root).filter(({flags}) => !(flags & FORKED_WITHOUT_EXEC));
  return sum(own.map(({pid}) => Number(/VmHWM:\s*(\d+)/.exec(read(pid, 'status'))?.[1] ?? 0))) / 1024;
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}

/** Ends what is left of the group that a process led, which would slow the next sample. */
export const killGroup = (leader: number) => kill(-leader);

/** Ends a running process, its group and its descendants. */
export function killTree(leader: number): void {
  const members = hasProc ? tree(leader) : [];
  killGroup(leader);
  for (const {pid} of members) kill(pid);
}
