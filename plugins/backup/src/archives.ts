import {existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';
import {errorCode, errorMessage, HermesError, type Host, UsageError, writeFileAtomic} from 'hermes/kit';
import {type Kysely, sql} from 'kysely';
import {filesOf, isDatabase} from './contents.ts';
import {withScratch} from './scratch.ts';
import {unpackZip, writeZip} from './zip.ts';

const MARKS_A_HOME = /^(config\.yaml|\.env|SOUL\.md|(sessions|state|kanban)\.db|(memories|skills|profiles)\/.*)$/;

type Databases = Pick<Host, 'copyDatabase' | 'openDatabase'>;

export const timestamp = () => new Date().toLocaleString('sv').replace(/[-:]/g, '').replace(' ', '-');

/** Archives of one home. Databases go in and out through SQLite, so both work while they are in use. */
export class Archives {
  readonly #home: string;
  readonly #databases: Databases;

  constructor(home: string, databases: Databases) {
    this.#home = home;
    this.#databases = databases;
  }

  async backUp(path: string, scope: 'snapshot' | 'all') {
    const {files, skipped} = filesOf(this.#home, scope);
    const wanted = files.filter((name) => join(this.#home, name) !== path);
    if (wanted.length === 0) throw new UsageError('nothing_to_back_up', `${this.#home} holds nothing yet.`);
    const warnings = [
      ...skipped.map((name) => `${name} is a link to a folder or to nothing, and is left out.`),
      ...(await this.#write(path, wanted)),
    ];
    return {path, files: wanted.length, bytes: statSync(path).size, warnings};
  }

  snapshot(label = '') {
    return this.backUp(this.#newSnapshotPath(label), 'snapshot');
  }

  /** Newest first. */
  snapshots(): {name: string; path: string; bytes: number}[] {
    const folder = join(this.#home, 'snapshots');
    const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith('.zip')) : [];
    return files
      .map((file) => ({
        name: file.slice(0, -'.zip'.length),
        path: join(folder, file),
        stats: statSync(join(folder, file)),
      }))
      .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)
      .map(({stats, ...snapshot}) => ({...snapshot, bytes: stats.size}));
  }

  /** Checks the whole archive, asks, saves what it will replace, and only then changes the home. */
  restore(path: string, mayReplace: (files: string[]) => Promise<boolean>) {
    return withScratch([join(this.#home, 'cache'), tmpdir()], 0, async (scratch) => {
      const unpacked = await unpackZip(path, scratch);
      // People zip the folder itself as often as its contents.
      const wrapper = unpacked.some((name) => MARKS_A_HOME.test(name))
        ? ''
        : (unpacked[0]?.match(/^[^/]+\//)?.[0] ?? '');
      const {files} = filesOf(join(scratch, wrapper), 'all');
      if (!files.some((name) => MARKS_A_HOME.test(name)))
        throw new UsageError('bad_archive', `${path} is not a backup of a Hermes home.`);

      const exists = (name: string) => existsSync(join(this.#home, name));
      // Hermes Agent's own database is never ours to change.
      const restored = files.filter((name) => !(/(^|\/)state\.db$/.test(name) && exists(name)));
      const replaced = restored.filter(exists);
      if (replaced.length > 0 && !(await mayReplace(replaced))) return {restored: [], previous: null};
      const previous = replaced.length > 0 ? this.#newSnapshotPath('before-restore') : null;
      if (previous) await this.#write(previous, replaced);

      for (const name of restored) {
        await this.#put(join(scratch, wrapper, name), join(this.#home, name)).catch((cause) => {
          const undo = previous ? ` What it replaced is in ${previous}.` : '';
          throw new HermesError('restore_incomplete', `The restore stopped at ${name}: ${errorMessage(cause)}`, {
            suggestion: `Remove the cause, and restore again.${undo}`,
            cause,
          });
        });
      }
      return {restored, previous};
    });
  }

  async #put(source: string, target: string): Promise<void> {
    mkdirSync(dirname(target), {recursive: true, mode: 0o700});
    if (isDatabase(target) && existsSync(target)) {
      try {
        return await this.#databases.copyDatabase(source, target);
      } catch (error) {
        if (!isDamage(error)) throw error;
        // It is saved as it was in the snapshot that was just made.
        for (const ending of ['-wal', '-shm', '-journal']) rmSync(target + ending, {force: true});
      }
    }
    writeFileAtomic(target, readFileSync(source), {mode: statSync(source).mode & 0o700});
  }

  #write(path: string, names: string[]): Promise<string[]> {
    const sizeOf = (name: string) => statSync(join(this.#home, name), {throwIfNoEntry: false})?.size ?? 0;
    const bytes = names.filter(isDatabase).reduce((sum, name) => sum + sizeOf(name) + sizeOf(`${name}-wal`), 0);
    // A home that is full or read-only is the one most in need of a backup.
    return withScratch([join(this.#home, 'cache'), tmpdir(), dirname(path)], bytes, async (scratch) => {
      const warnings: string[] = [];
      const files = names.map((name) => ({name, source: join(this.#home, name)}));
      for (const [index, file] of files.entries()) {
        if (!isDatabase(file.name)) continue;
        try {
          await this.#databases.copyDatabase(file.source, join(scratch, String(index)));
          file.source = join(scratch, String(index));
          if (!(await this.#isSound(file.source))) warnings.push(`${file.name} is damaged, and is saved as it is.`);
        } catch (error) {
          // SQLite could not open it where it is. Without a log beside it, the file alone is whole.
          if (/^SQLITE_(CANTOPEN|READONLY)/.test(sqliteCode(error)) && !existsSync(`${file.source}-wal`)) continue;
          if (!isDamage(error)) throw error;
          warnings.push(`${file.name} is saved as it is: ${errorMessage(error)}`);
        }
      }
      await writeZip(path, files);
      return warnings;
    });
  }

  /** A copy takes damaged pages as they are, and nobody should learn of them only at a restore. */
  async #isSound(copy: string): Promise<boolean> {
    let db: Kysely<unknown> | undefined;
    try {
      db = await this.#databases.openDatabase({path: copy, migrations: [], journalMode: 'delete'});
      return (await sql<{quick_check: string}>`pragma quick_check(1)`.execute(db)).rows[0]?.quick_check === 'ok';
    } catch (error) {
      // Another program's database may need an extension, without which there is no telling.
      return !isDamage(error);
    } finally {
      await db?.destroy();
    }
  }

  #newSnapshotPath(label: string): string {
    const name = [timestamp(), label.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 40)].filter(Boolean).join('-');
    const numbered = (number: number): string => {
      const path = join(this.#home, 'snapshots', `${name}${number > 1 ? `-${number}` : ''}.zip`);
      return existsSync(path) ? numbered(number + 1) : path;
    };
    return numbered(1);
  }
}

const sqliteCode = (error: unknown) => errorCode((error as Error).cause) ?? '';
const isDamage = (error: unknown) => /^SQLITE_(NOTADB|CORRUPT)/.test(sqliteCode(error));
