import {isUtf8} from 'node:buffer';
import {createWriteStream, mkdirSync, statfsSync} from 'node:fs';
import {open} from 'node:fs/promises';
import {dirname, join} from 'node:path';
import {addAbortSignal, type Readable} from 'node:stream';
import {text} from 'node:stream/consumers';
import {finished, pipeline} from 'node:stream/promises';
import {crc32} from 'node:zlib';
import {UsageError, withScratch} from 'hermes/kit';
import {errorCode, errorMessage, onDisk, resolveLinks, writeStreamAtomic} from 'hermes/shared';
import yauzl from 'yauzl';
import yazl from 'yazl';
import {MANIFEST, type Manifest, parseManifest} from './manifest.ts';

const UTF8_FLAG = 0x800;
const FILE_KIND = 0o170000;
const LINK = 0o120000;

/** Starts the names of the scratch folders that lie among a user's own files. */
export const HIDDEN_SCRATCH = '.hermes-archive-';

interface ZipOptions {
  manifest?: Manifest;
  signal?: AbortSignal | undefined;
}

/**
 * Writes the archive whole or not at all, for its owner only, since it holds keys. A file that is gone when its
 * turn comes is skipped. Resolves with the number of files.
 */
export function writeZip(path: string, files: {name: string; source: string}[], {manifest, signal}: ZipOptions = {}) {
  return withScratch(dirname(resolveLinks(path)), HIDDEN_SCRATCH, async (draftFolder) => {
    const zip = new yazl.ZipFile();
    const output = zip.outputStream as Readable;
    const stop = new AbortController();
    zip.on('error', (error) => output.destroy(error));

    async function addFiles(): Promise<number> {
      let count = 0;
      if (manifest) zip.addBuffer(Buffer.from(JSON.stringify(manifest)), MANIFEST, {mode: 0o100600});
      for (const {name, source} of files) {
        const file = await open(onDisk(source)).catch((error) => {
          if (errorCode(error) !== 'ENOENT') throw error;
        });
        if (!file) continue;
        const {mtime, mode} = await file.stat();
        const content = addAbortSignal(stop.signal, file.createReadStream());
        // No size is promised, since a log may grow meanwhile.
        zip.addReadStream(content, name, {mtime, mode});
        await finished(content);
        count++;
      }
      zip.end();
      return count;
    }

    try {
      const options = {mode: 0o600, resetsMode: true, draftFolder, signal};
      const [count] = await Promise.all([addFiles(), writeStreamAtomic(path, output, options)]);
      return count;
    } catch (error) {
      stop.abort();
      output.destroy();
      signal?.throwIfAborted();
      throw error;
    }
  });
}

/** Many programs write UTF-8 names without saying so, and yauzl would take those for CP437. */
function entryName({generalPurposeBitFlag, fileNameRaw, extraFields}: yauzl.Entry): string {
  const flags = generalPurposeBitFlag | (isUtf8(fileNameRaw) ? UTF8_FLAG : 0);
  const name = yauzl.getFileNameLowLevel(flags, fileNameRaw, extraFields, false);
  // This refuses names that lead out of the folder.
  const problem = yauzl.validateFileName(name);
  if (problem) throw new Error(problem);
  return name.replace(/^(\.\/)+/, '');
}

async function withZip<T>(path: string, use: (zip: yauzl.ZipFile) => Promise<T>): Promise<T> {
  const zip = await yauzl.openPromise(path, {autoClose: false, decodeStrings: false});
  try {
    return await use(zip);
  } finally {
    zip.close();
  }
}

const manifestIn = async (zip: yauzl.ZipFile, entry: yauzl.Entry) =>
  parseManifest(await text(await zip.openReadStreamPromise(entry)));

/** Reads no more than the start of the archive. Undefined when it has no manifest, or is damaged. */
export function readManifest(path: string): Promise<Manifest | undefined> {
  return withZip(path, async (zip) => {
    for await (const entry of zip.eachEntry())
      return entryName(entry) === MANIFEST ? manifestIn(zip, entry) : undefined;
    return undefined;
  }).catch(() => undefined);
}

async function unpackFile(zip: yauzl.ZipFile, entry: yauzl.Entry, target: string, signal?: AbortSignal) {
  mkdirSync(onDisk(dirname(target)), {recursive: true});
  const isExecutable = (entry.externalFileAttributes >>> 16) & 0o100;
  const data = await zip.openReadStreamPromise(entry);
  let checksum = 0;
  data.on('data', (chunk: Buffer) => {
    checksum = crc32(chunk, checksum);
  });
  await pipeline(data, createWriteStream(onDisk(target), {mode: isExecutable ? 0o700 : 0o600, flush: true}), {signal});
  if (checksum !== entry.crc32) throw new Error(`${entryName(entry)} in it is damaged`);
}

/** Unpacks into an empty folder and checks each file. Links are not unpacked. */
export async function unpackZip(path: string, folder: string, signal?: AbortSignal) {
  try {
    return await withZip(path, async (zip) => {
      const files = new Map<string, yauzl.Entry>();
      const links: string[] = [];
      let manifest: Manifest | undefined;
      for await (const entry of zip.eachEntry()) {
        const name = entryName(entry);
        if (name === MANIFEST) manifest = await manifestIn(zip, entry);
        else if (((entry.externalFileAttributes >>> 16) & FILE_KIND) === LINK) links.push(name);
        else if (!/^$|\/$|^__MACOSX\//.test(name)) files.set(name, entry);
      }
      const {bavail, bsize} = statfsSync(folder);
      if ([...files.values()].reduce((size, entry) => size + entry.uncompressedSize, 0) > bavail * bsize)
        throw new Error('it is too large for the free disk space');
      for (const [name, entry] of files) await unpackFile(zip, entry, join(folder, name), signal);
      return {files: [...files.keys()], links, manifest};
    });
  } catch (error) {
    signal?.throwIfAborted();
    const reason = errorCode(error) === 'ENOENT' ? 'there is no such file' : errorMessage(error);
    throw new UsageError('bad_archive', `Nothing was restored. Cannot use ${path}: ${reason}`, {cause: error});
  }
}
