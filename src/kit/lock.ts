import {mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, statSync, utimesSync, writeFileSync} from 'node:fs';
import {hostname} from 'node:os';
import {basename, dirname, join} from 'node:path';
import {errorCode, HermesError} from '../protocol/errors.ts';
import {isAlive, thisProcess} from './claims.ts';
import {resolveLinks} from './files.ts';

const HEARTBEAT_MS = 1000;
/** Only for a holder on another machine, which cannot be asked whether it lives. */
const SILENT_FOR_MS = 20_000;

const thisMachine = () => encodeURIComponent(hostname());

/**
 * Runs `action` while no other caller, in any process, holds the lock of `path`. The lock of a killed
 * process is taken over, and a paused one keeps it. Locks do not nest, and the file itself need not exist.
 */
export async function withFileLock<T>(
  path: string,
  action: () => T | Promise<T>,
  {timeoutMs = 30_000} = {},
): Promise<T> {
  // The lock is a folder with one file, named after its holder. Removing that name can never remove
  // a successor's lock, which is the race that a plain lock file has when it is found stale.
  const target = resolveLinks(path);
  const lock = join(dirname(target), `.${basename(target)}.hermes-lock`);
  const {pid, birth = ''} = thisProcess();
  // The name says it all, so that a disk with no room for content can still be locked.
  const holder = [pid, thisMachine(), encodeURIComponent(birth), Math.random().toString(36).slice(2)].join('@');
  const deadline = performance.now() + timeoutMs;
  mkdirSync(dirname(target), {recursive: true, mode: 0o700});

  while (!tryAcquire(lock, holder)) {
    const current = attempt(() => readdirSync(lock)[0]);
    if (current && isAbandoned(lock, current)) release(lock, current);
    else if (performance.now() < deadline) await new Promise((wake) => setTimeout(wake, 5 + Math.random() * 20));
    else {
      throw new HermesError('locked', `${path} is locked by process ${current?.split('@')[0] ?? 'unknown'}.`, {
        suggestion: `Try again when it has finished, or resume it if it is paused. If no such process runs, delete ${lock}.`,
      });
    }
  }

  const beat = () => attempt(() => utimesSync(join(lock, holder), new Date(), new Date()));
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  try {
    return await action();
  } finally {
    clearInterval(heartbeat);
    release(lock, holder);
  }
}

/** For steps that another process may make pointless at any moment. */
function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

function tryAcquire(lock: string, holder: string): boolean {
  const draft = `${lock}-${holder.split('@').at(-1)}`;
  mkdirSync(draft);
  try {
    writeFileSync(join(draft, holder), '');
    renameSync(draft, lock);
    return true;
  } catch (error) {
    rmSync(draft, {recursive: true, force: true});
    if (['ENOTEMPTY', 'EEXIST', 'EPERM'].includes(errorCode(error) ?? '')) return false;
    throw error;
  }
}

function isAbandoned(lock: string, holder: string): boolean {
  const [pid, machine, birth] = holder.split('@').slice(0, -1);
  const at = statSync(join(lock, holder), {throwIfNoEntry: false})?.mtimeMs;
  if (at === undefined) return false;
  if (machine !== thisMachine()) return Date.now() - at > SILENT_FOR_MS;
  return !isAlive({pid: Number(pid), birth: birth ? decodeURIComponent(birth) : undefined, at});
}

function release(lock: string, holder: string): void {
  rmSync(join(lock, holder), {force: true});
  attempt(() => rmdirSync(lock));
}
