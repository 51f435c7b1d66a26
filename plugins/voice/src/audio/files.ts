import {readFile, stat, writeFile} from 'node:fs/promises';
import {extname, resolve} from 'node:path';
import {addAbortSignal} from 'node:stream';
import {type Audio, HermesError, readAtMost, UsageError, writeFileAtomic} from 'hermes/kit';
import {errorCode, errorMessage, formatBytes} from 'hermes/shared';
import {resample, SPEECH_RATE, samplesOf, secondsOf} from './pcm.ts';
import {complaintOf, isInstalled, type Machine, run, withTemporaryFile} from './programs.ts';
import {decodeWav, encodeWav} from './wav.ts';

const MOST_HOURS = 4;
/** A larger file, such as a video, is left for ffmpeg to read in pieces. */
const LARGEST_READ = 500e6;
const FFMPEG = ['ffmpeg', '-nostdin', '-loglevel', 'error'] as const;
const FORMATS = ['.wav', '.mp3', '.m4a', '.ogg', '.opus', '.flac'];

function requireFfmpeg(machine: Machine, purpose: string): void {
  if (isInstalled(machine, 'ffmpeg')) return;
  throw new HermesError('program_missing', `${purpose} needs ffmpeg.`, {suggestion: 'Install ffmpeg, or use WAV.'});
}

async function readSmallFile(path: string): Promise<Buffer | undefined> {
  try {
    return (await stat(path)).size > LARGEST_READ ? undefined : await readFile(path);
  } catch (cause) {
    const reasons: Record<string, string> = {ENOENT: 'there is no such file', EISDIR: 'it is a folder'};
    const reason = reasons[errorCode(cause) ?? ''] ?? errorMessage(cause);
    throw new UsageError('unreadable_audio', `Cannot read ${path}: ${reason}.`, {cause});
  }
}

export async function readStdin(signal: AbortSignal, limit = LARGEST_READ): Promise<Buffer> {
  const bytes = await readAtMost(addAbortSignal(signal, process.stdin), limit).catch((error) =>
    Promise.reject(signal.reason ?? error),
  );
  if (bytes) return bytes;
  throw new UsageError('input_too_large', `The input on stdin is larger than ${formatBytes(limit)}.`);
}

async function convert(machine: Machine, path: string, name: string, signal: AbortSignal): Promise<Audio> {
  requireFfmpeg(machine, `${name} is not an uncompressed WAV file of up to 500 MB, so reading it`);
  const chunks: Buffer[] = [];
  // A playlist must not lead ffmpeg onto the network.
  const input = ['-protocol_whitelist', 'file', '-i', resolve(path), '-t', `${MOST_HOURS * 3600 + 1}`];
  const output = ['-vn', '-ac', '1', '-ar', `${SPEECH_RATE}`, '-f', 's16le', '-'];
  const result = await run(machine, [...FFMPEG, ...input, ...output], {signal, onStdout: (data) => chunks.push(data)});
  signal.throwIfAborted();
  if (result.exitCode === 0) return {samples: samplesOf(Buffer.concat(chunks)), rate: SPEECH_RATE};
  const reason = complaintOf(result).replace(`${resolve(path)}: `, '');
  throw new UsageError('unreadable_audio', `${name} holds no sound that ffmpeg can read: ${reason}.`);
}

/** What came through a pipe cannot be read again, and ffmpeg must seek in formats such as m4a. */
function convertBytes(machine: Machine, bytes: Buffer, name: string, signal: AbortSignal): Promise<Audio> {
  return withTemporaryFile('sound', async (file) => {
    await writeFile(file, bytes);
    return convert(machine, file, name, signal);
  });
}

/** The sound of a file, or of stdin for `-`, ready to be recognised. The content decides the format, not the name. */
export async function readAudio(machine: Machine, path: string, signal: AbortSignal): Promise<Int16Array> {
  const isStdin = path === '-' || path === '/dev/stdin';
  const name = isStdin ? 'The input' : path;
  const bytes = await (isStdin ? readStdin(signal) : readSmallFile(path));
  if (bytes?.length === 0) throw new UsageError('unreadable_audio', `${name} is empty.`);
  const isPipe = isStdin || !(await stat(path)).isFile();
  const audio =
    (bytes && decodeWav(bytes)) ??
    (await (bytes && isPipe ? convertBytes(machine, bytes, name, signal) : convert(machine, path, name, signal)));
  if (secondsOf(audio) <= MOST_HOURS * 3600) return resample(audio, SPEECH_RATE);
  throw new UsageError('audio_too_long', `${name} is longer than ${MOST_HOURS} hours.`, {suggestion: 'Split it.'});
}

/** Checks the name at once, so that no speech is paid for that cannot be saved. */
export function audioWriter(machine: Machine, path: string) {
  const format = extname(path).toLowerCase();
  if (!FORMATS.includes(format)) {
    throw new UsageError('unknown_format', `The name ${path} must end in one of ${FORMATS.join(', ')}.`);
  }
  if (format !== '.wav') requireFfmpeg(machine, `Writing ${path}`);

  const compress = (input: Buffer, signal: AbortSignal) =>
    withTemporaryFile(`speech${format}`, async (file) => {
      const result = await run(machine, [...FFMPEG, '-f', 'wav', '-i', '-', file], {input, signal});
      signal.throwIfAborted();
      if (result.exitCode === 0) return readFile(file);
      throw new HermesError('write_failed', `ffmpeg cannot write ${path}: ${complaintOf(result)}.`);
    });

  return async (audio: Audio, signal: AbortSignal): Promise<void> => {
    const bytes = format === '.wav' ? encodeWav(audio) : await compress(encodeWav(audio), signal);
    try {
      writeFileAtomic(path, bytes);
    } catch (cause) {
      throw new HermesError('write_failed', `Cannot write ${path}: ${errorMessage(cause)}.`, {cause});
    }
  };
}
