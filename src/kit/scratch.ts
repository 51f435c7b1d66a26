import {mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {hostname} from 'node:os';
import {join} from 'node:path';
import {isAlive, liveHolder, newClaim} from './claims.ts';

const CLAIM = 'claim';

const thisMachine = () => encodeURIComponent(hostname());
const remove = (folder: string) => rmSync(folder, {recursive: true, force: true, maxRetries: 3});

/**
 * Lends an empty, private folder in `place`. It is removed when `use` ends or the process exits. After a kill,
 * the next call with the same place and prefix removes it, as does `sweepScratch`.
 */
export async function withScratch<T>(
  place: string,
  prefix: string,
  use: (folder: string) => T | Promise<T>,
): Promise<T> {
  sweepScratch(place, prefix);
  mkdirSync(place, {recursive: true, mode: 0o700});
  const outer = mkdtempSync(join(place, `${prefix}${process.pid}@${thisMachine()}@`));
  const removeOuter = () => remove(outer);
  process.on('exit', removeOuter);
  try {
    writeClaim(outer);
    mkdirSync(join(outer, 'files'), {mode: 0o700});
    return await use(join(outer, 'files'));
  } finally {
    process.off('exit', removeOuter);
    removeOuter();
  }
}

function writeClaim(folder: string): void {
  try {
    writeFileSync(join(folder, CLAIM), newClaim());
  } catch {
    // The disk is full, and deleting a profile may be the cure. The pid in the folder's name will do.
  }
}

/** Removes the scratch folders of processes that have ended. It never fails, since it is only tidying. */
export function sweepScratch(place: string, prefix: string): void {
  let names: string[] = [];
  try {
    names = readdirSync(place).filter((name) => name.startsWith(prefix));
  } catch {
    // Then nothing was left there.
  }
  for (const name of names) {
    try {
      if (isAbandoned(join(place, name), name.slice(prefix.length))) remove(join(place, name));
    } catch {
      // It is another user's, or the disk is read-only.
    }
  }
}

function isAbandoned(folder: string, owner: string): boolean {
  const [, pid, machine] = /^(\d+)@(.*)@\w{6}$/.exec(owner) ?? [];
  // Earlier releases named no owner.
  if (pid === undefined) return /^\w{6}$/.test(owner);
  if (machine !== thisMachine()) return false;
  try {
    return liveHolder(readFileSync(join(folder, CLAIM), 'utf8')) === undefined;
  } catch {
    // Its maker has not written the claim yet, or could not.
    return !isAlive({pid: Number(pid)});
  }
}
