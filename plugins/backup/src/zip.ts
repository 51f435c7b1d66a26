import {createReadStream, createWriteStream, mkdirSync, renameSync, rmSync, statfsSync, statSync} from 'node:fs';
import {dirname, join} from 'node:path';
import type {Readable} from 'node:stream';
import {pipeline} from 'node:stream/promises';
import {promisify} from 'node:util';
import {crc32} from 'node:zlib';
import {errorCode, errorMessage, UsageError} from 'hermes/kit';
import yauzl from 'yauzl';
import yazl from 'yazl';

/** Writes the archive whole or not at all, for its owner only, since it holds keys. */
export async function writeZip(path: string, files: {name: string; source: string}[]): Promise<void> {
  mkdirSync(dirname(path), {recursive: true, mode: 0o700});
  const partial = `${path}.${process.pid}.part`;
  const zip = new yazl.ZipFile();
  const output = zip.outputStream as Readable;
  zip.on('error', (error) => output.destroy(error));
  for (const {name, source} of files) {
    const stats = statSync(source, {throwIfNoEntry: false});
    if (!stats) continue;
    // No size is promised, since a log may grow or a file be replaced before its turn comes.
    zip.addReadStreamLazy(name, {mtime: stats.mtime, mode: stats.mode}, (give) => {
      const stream = createReadStream(source).on('error', (error) => output.destroy(error));
      give(null, stream);
    });
  }
  zip.end();
  try {
    await pipeline(output, createWriteStream(partial, {mode: 0o600, flush: true}));
    renameSync(partial, path);
  } catch (error) {
    // A failure of a stream does not say which file it was.
    if (error instanceof Error && !('path' in error)) error.message += ` '${path}'`;
    throw error;
  } finally {
    rmSync(partial, {force: true});
  }
}

function entriesOf(zip: yauzl.ZipFile): Promise<yauzl.Entry[]> {
  const entries: yauzl.Entry[] = [];
  return new Promise((resolve, reject) => {
    zip.on('error', reject).on('end', () => resolve(entries));
    zip.on('entry', (entry) => {
      entries.push(entry);
      zip.readEntry();
    });
    zip.readEntry();
  });
}

/** Unpacks into an empty folder and checks each file. yauzl refuses names that lead out of it. */
export async function unpackZip(path: string, folder: string): Promise<string[]> {
  let zip: yauzl.ZipFile | undefined;
  try {
    zip = await promisify<string, yauzl.Options, yauzl.ZipFile>(yauzl.open)(path, {
      lazyEntries: true,
      autoClose: false,
    });
    const entries = (await entriesOf(zip)).filter(({fileName}) => !/\/$|^__MACOSX\//.test(fileName));
    const {bavail, bsize} = statfsSync(folder);
    if (entries.reduce((size, entry) => size + entry.uncompressedSize, 0) > (bavail * bsize) / 2)
      throw new Error('it is too large for the free disk space');
    for (const entry of entries) {
      const target = join(folder, entry.fileName);
      mkdirSync(dirname(target), {recursive: true});
      const isExecutable = (entry.externalFileAttributes >>> 16) & 0o100;
      const data = await promisify<yauzl.Entry, Readable>(zip.openReadStream.bind(zip))(entry);
      let checksum = 0;
      data.on('data', (chunk: Buffer) => {
        checksum = crc32(chunk, checksum);
      });
      await pipeline(data, createWriteStream(target, {mode: isExecutable ? 0o700 : 0o600}));
      if (checksum !== entry.crc32) throw new Error(`${entry.fileName} in it is damaged`);
    }
    return entries.map(({fileName}) => fileName);
  } catch (error) {
    const reason = errorCode(error) === 'ENOENT' ? 'there is no such file' : errorMessage(error);
    throw new UsageError('bad_archive', `Nothing was restored. Cannot use ${path}: ${reason}`, {cause: error});
  } finally {
    zip?.close();
  }
}
