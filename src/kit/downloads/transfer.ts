import {createHash} from 'node:crypto';
import {closeSync, createReadStream, openSync, renameSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {basename} from 'node:path';
import {Writable} from 'node:stream';
import {pipeline} from 'node:stream/promises';
import {errorCode, errorMessage, HermesError, isHermesError} from '../../protocol/errors.ts';
import {readTextIfExists, writeFileAtomic} from '../files.ts';
import {type FetchOptions, requireRoom} from './download.ts';
import {refusal, requestSource, type Source, type SourceOptions} from './source.ts';

interface Remote {
  bytes: number | undefined;
  sha256: string | undefined;
  /** Changes when the file does. Without it, a part from earlier cannot be trusted. */
  version: string | undefined;
}

/** Attempts in a row that may fail without getting any further. */
const MOST_STALLS = 3;

const partOf = (path: string) => `${path}.part`;
const versionOf = (path: string) => `${path}.part-version`;
const fileBytes = (path: string) => statSync(path, {throwIfNoEntry: false})?.size ?? 0;

async function describe(source: Source, options: SourceOptions): Promise<Remote> {
  let linked: string | undefined;
  const response = await requestSource(source, options, {
    method: 'HEAD',
    onRedirect: ({headers}) => {
      linked ??= headers['x-linked-etag']?.toString();
    },
  });
  response.destroy();
  const {statusCode: status = 0, headers} = response;
  if ([405, 501].includes(status)) return {bytes: undefined, sha256: undefined, version: undefined};
  if (status !== 200) throw refusal(source, response);
  const tag = (linked ?? headers['x-linked-etag']?.toString() ?? headers.etag)?.replace(/^W\/|"/g, '');
  // The hub's tags of large files are their SHA-256 sums.
  const sha256 = /^[\da-f]{64}$/.test(tag ?? '') ? tag : undefined;
  const bytes = headers['content-length'] === undefined ? undefined : Number(headers['content-length']);
  return {bytes, sha256, version: sha256 ?? tag ?? headers['last-modified']};
}

const resumableBytes = (path: string, {version}: Remote) =>
  version !== undefined && readTextIfExists(versionOf(path)) === version ? fileBytes(partOf(path)) : 0;

export async function remainingBytes(source: Source, path: string, options: SourceOptions) {
  const remote = await describe(source, options);
  return remote.bytes === undefined ? undefined : Math.max(0, remote.bytes - resumableBytes(path, remote));
}

/** Fetches into a `.part` file, which a later call continues, and which gets its name once it is whole. */
export async function transfer(source: Source, path: string, options: FetchOptions): Promise<void> {
  const remote = await describe(source, options);
  const part = partOf(path);
  if (!resumableBytes(path, remote)) rmSync(part, {force: true});
  writeFileAtomic(versionOf(path), remote.version ?? '');
  requireRoom(basename(path), path, (remote.bytes ?? 0) - fileBytes(part));

  for (let stalls = 0, furthest = fileBytes(part); ; ) {
    try {
      await receive(source, remote, part, options);
      break;
    } catch (error) {
      options.signal.throwIfAborted();
      if (isHermesError(error) && error.code !== 'unreachable') throw error;
      stalls = fileBytes(part) > furthest ? 0 : stalls + 1;
      furthest = Math.max(furthest, fileBytes(part));
      if (stalls < MOST_STALLS && errorCode(error) !== 'ENOSPC') continue;
      throw new HermesError('download_failed', `The download of ${basename(path)} broke off: ${errorMessage(error)}`, {
        suggestion: 'Run the command again; it continues where it stopped.',
        cause: error,
      });
    }
  }

  const isWhole =
    (remote.bytes === undefined || fileBytes(part) === remote.bytes) &&
    (!remote.sha256 || (await sha256Of(part, options.signal)) === remote.sha256);
  if (isWhole) renameSync(part, path);
  for (const leftover of [part, versionOf(path)]) rmSync(leftover, {force: true});
  if (isWhole) return;
  throw new HermesError('checksum_mismatch', `${basename(path)} arrived damaged: its size or checksum is wrong.`, {
    suggestion: 'The copy was deleted. Run the command again.',
  });
}

async function receive(source: Source, remote: Remote, part: string, options: FetchOptions) {
  const offset = remote.version === undefined ? 0 : fileBytes(part);
  if (offset > 0 && offset >= (remote.bytes ?? Infinity)) return;
  const headers = offset > 0 ? {range: `bytes=${offset}-`} : undefined;
  const response = await requestSource(source, options, {headers});
  const continues = response.statusCode === 206 && response.headers['content-range']?.startsWith(`bytes ${offset}-`);
  if (!continues && response.statusCode !== 200) {
    response.destroy();
    if (offset > 0 && [206, 416].includes(response.statusCode ?? 0)) rmSync(part);
    throw refusal(source, response);
  }
  let received = continues ? offset : 0;
  const file = openSync(part, continues ? 'a' : 'w');
  // Written at once, since a stream drops what it has buffered when the connection breaks.
  const keep = new Writable({
    write(chunk: Buffer, _encoding, done) {
      try {
        writeFileSync(file, chunk);
        received += chunk.length;
        options.onProgress(received, remote.bytes);
        done();
      } catch (error) {
        done(error as Error);
      }
    },
  });
  await pipeline(response, keep, {signal: options.signal}).finally(() => closeSync(file));
  if (received < (remote.bytes ?? 0)) throw new Error('the server sent less than it announced');
}

async function sha256Of(path: string, signal: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path, {signal, highWaterMark: 2 ** 20})) hash.update(chunk);
  return hash.digest('hex');
}
