import {createReadStream, statSync} from 'node:fs';
import {HermesError, readAtMost, UsageError} from 'hermes/kit';
import {decodeText, errorCode, errorMessage} from 'hermes/shared';
import {checkEntry, type Incoming, readJson} from './records.ts';
import type {DateRules} from './values.ts';

const MAX_MIB = 400;

/** A file's bytes, or stdin's for `-`. */
export async function readSource(path: string): Promise<Buffer> {
  const tooLarge = () => new UsageError('import_too_large', `An import takes at most ${MAX_MIB} MiB.`);
  try {
    if (path !== '-' && statSync(path).size > MAX_MIB * 2 ** 20) throw tooLarge();
    const source = path === '-' ? process.stdin : createReadStream(path, {highWaterMark: 2 ** 20});
    const bytes = await readAtMost(source, MAX_MIB * 2 ** 20);
    if (!bytes) throw tooLarge();
    return bytes;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const reasons: Record<string, string> = {ENOENT: 'there is no such file', EISDIR: 'it is a folder'};
    throw new HermesError(
      'cannot_read',
      `Cannot read ${path}: ${reasons[errorCode(error) ?? ''] ?? errorMessage(error)}.`,
    );
  }
}

/** Tells JSON from CSV by the content, since a pipe has no name. */
export async function readTasks(bytes: Buffer, dates: DateRules): Promise<{tasks: Incoming[]; ignored: string[]}> {
  if (['504b0304', 'd0cf11e0'].includes(bytes.toString('hex', 0, 4))) {
    throw new UsageError('invalid_import', 'This is a workbook or an archive, not text.', {
      suggestion: 'Save the sheet as CSV.',
    });
  }
  // Some Windows programs end a file with Ctrl+Z.
  const decoded = decodeText(bytes);
  const text = decoded.slice(decoded.startsWith('\ufeff') ? 1 : 0, decoded.endsWith('\x1a') ? -1 : undefined);
  const isJson = /^\s*((```|\/\/).*[\r\n]\s*)?(\{|\[\s*[{\]])|^\s*$/.test(text);
  const {entries, ignored} = isJson ? readJson(text) : (await import('./csv.ts')).readCsv(text);
  return {tasks: entries.map((entry) => checkEntry(entry, dates)), ignored};
}
