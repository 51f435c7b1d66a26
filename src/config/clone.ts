import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import {dirname, join, relative, resolve} from 'node:path';
import type {CopyDatabase} from '../kit/database.ts';
import {isInside} from '../kit/files.ts';

const SETTINGS_FILES = ['config.yaml', '.env', 'SOUL.md'];

/** What the root holds for all profiles, and Hermes Agent's own installation. */
const SHARED = /^(profiles|active_profile|kanban|kanban\.db|hermes-agent)$/;
/** What only makes sense to the process that made it. */
const TRANSIENT = /\.pid$|\.db-(wal|shm|journal)$|\.hermes-lock/;

/** Copies the content of linked files, so that changing the copy leaves the original alone. */
export function copySettings(from: string, to: string): void {
  for (const name of SETTINGS_FILES) {
    if (!statSync(join(from, name), {throwIfNoEntry: false})?.isFile()) continue;
    copyFileSync(join(from, name), join(to, name));
    if (name === '.env') chmodSync(join(to, name), 0o600);
  }
}

export async function copyHome(from: string, to: string, copyDatabase: CopyDatabase, folder = ''): Promise<void> {
  for (const entry of readdirSync(join(from, folder), {withFileTypes: true})) {
    const path = join(folder, entry.name);
    if (SHARED.test(path) || TRANSIENT.test(entry.name) || SETTINGS_FILES.includes(path)) continue;
    const [source, target] = [join(from, path), join(to, path)];
    if (entry.isDirectory()) {
      mkdirSync(target, {mode: statSync(source).mode | 0o700});
      await copyHome(from, to, copyDatabase, path);
    } else if (entry.isSymbolicLink()) {
      const aim = resolve(dirname(source), readlinkSync(source));
      symlinkSync(isInside(from, aim) ? relative(dirname(source), aim) || '.' : aim, target);
    } else if (path.endsWith('.db') && ['-wal', '-journal'].some((suffix) => existsSync(source + suffix))) {
      // One in use has part of its content in a second file, and may change during a plain copy.
      await copyDatabase(source, target);
      chmodSync(target, statSync(source).mode);
    } else if (entry.isFile()) copyFileSync(source, target);
  }
}
