import {chmodSync, existsSync} from 'node:fs';
import {decodeText, encoderLike} from '../kit/encoding.ts';
import {writeFileAtomic} from '../kit/files.ts';
import {withFileLock} from '../kit/lock.ts';
import type {UpdateKey} from '../kit/profile.ts';
import {UsageError} from '../protocol/errors.ts';
import {readConfig, readHomeFile} from './config-file.ts';
import {parseEnv} from './dotenv.ts';
import {editEnv} from './dotenv-edit.ts';
import {joinKey, type KeyPath, splitKey} from './keys.ts';
import {secretsInConfig} from './mask.ts';
import {editConfig} from './yaml-edit.ts';

const PRIVATE_MODE = 0o600;

/** Encodes `text` the way `original` was saved, or as UTF-8 where it would not read back from that encoding. */
function encodeLike(original: Buffer, text: string, path: string): Buffer {
  const encode = encoderLike(original);
  if (!encode) {
    throw new UsageError('damaged_text', `Nothing was changed: ${path} has bytes that would not survive an edit.`, {
      suggestion: 'Open it in an editor, and save it as UTF-8.',
    });
  }
  const bytes = encode(text);
  return bytes && decodeText(bytes) === text ? bytes : Buffer.from(text);
}

/** Rewrites a file as it is now, while other writers wait. Tells whether anything changed. */
function rewrite(path: string, edit: (text: string) => string): Promise<boolean> {
  return withFileLock(path, () => {
    const bytes = readHomeFile(path);
    const before = decodeText(bytes);
    const after = edit(before);
    if (after !== before) writeFileAtomic(path, encodeLike(bytes, after, path), {mode: PRIVATE_MODE});
    return after !== before;
  });
}

/** Makes `config.yaml` private when its text gains a secret. Any other change leaves the mode that the user gave it. */
export function protectNewSecrets(file: string, before: string, after: string): void {
  const secretsIn = (text: string) => {
    try {
      return secretsInConfig(readConfig(text, file).data);
    } catch {
      // A broken file, as an editor may find or leave one, could hold anything.
      return [text];
    }
  };
  const earlier = new Set(secretsIn(before));
  if (secretsIn(after).some((secret) => !earlier.has(secret)) && existsSync(file)) chmodSync(file, PRIVATE_MODE);
}

/** A `change` that returns undefined removes the key. */
export function changeConfig(file: string, path: KeyPath, change: (current: unknown) => unknown): Promise<boolean> {
  return changeConfigKeys(file, (update) => update(joinKey(path), change));
}

export function changeConfigKeys(file: string, edit: (update: UpdateKey) => void): Promise<boolean> {
  return rewrite(file, (text) => {
    let edited = text;
    edit((key, change) => {
      edited = editConfig(edited, file, splitKey(key), change);
    });
    protectNewSecrets(file, text, edited);
    return edited;
  });
}

export async function changeEnv(file: string, name: string, value: string | undefined): Promise<boolean> {
  if (!/^[A-Za-z_]\w*$/.test(name) || value?.includes('\0')) {
    throw new UsageError('invalid_variable', `"${name}" cannot be saved as a variable.`, {
      suggestion: 'A name has letters, digits and underscores; a value has no NUL character.',
    });
  }
  return rewrite(file, (text) => {
    const edited = editEnv(text, name, value);
    if (value === undefined) return edited;
    if (parseEnv(edited, file, () => undefined).values.get(name) !== value) {
      throw new UsageError('invalid_env', `${name} would not read back, because ${file} has an unclosed quote.`, {
        suggestion: 'Close the quote, then try again. `hermes config check` gives the line.',
      });
    }
    if (text) chmodSync(file, PRIVATE_MODE);
    return edited;
  });
}
