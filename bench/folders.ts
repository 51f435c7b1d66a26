import {mkdirSync, mkdtempSync, realpathSync, writeFileSync} from 'node:fs';
import {homedir} from 'node:os';
import {dirname, join, resolve} from 'node:path';
import {fileURLToPath} from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

export const HERMES: [string, string] = [process.execPath, join(ROOT, 'bin', 'hermes.cjs')];

/** Holds the installs, which later runs use again. */
export const SCRATCH = resolve(process.env.HERMES_BENCH_CACHE ?? join(homedir(), '.cache', 'hermes-bench'));

/** An empty HOME, for the caller to remove. Codex does not accept one in the system's temporary folder. */
export function newHome(): string {
  mkdirSync(SCRATCH, {recursive: true});
  return realpathSync(mkdtempSync(join(SCRATCH, 'home-')));
}

/** Writes text as it is and anything else as JSON, making the folders on the way. */
export function put(path: string, content: string | object): void {
  mkdirSync(dirname(path), {recursive: true});
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
}
