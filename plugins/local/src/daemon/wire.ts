import {createHash} from 'node:crypto';
import {chmodSync, existsSync, lstatSync, mkdirSync, realpathSync} from 'node:fs';
import {join} from 'node:path';
import {type ErrorInfo, HermesError, type ModelEvent, type ModelReply, type ModelRequest} from 'hermes/kit';
import type {EngineOptions} from '../engine/engine.ts';

/** A connection carries one order and its answers, each as a line of JSON. Hanging up cancels the order. */
export type Order = Generation | {type: 'status' | 'stop'};

export interface Generation {
  type: 'generate';
  engine: EngineOptions;
  request: ModelRequest;
  purpose: string | undefined;
  temperature: number | undefined;
  keepAliveSeconds: number;
}

export interface Status {
  pid: number;
  /** The file of the model that is in memory. */
  path: string | null;
}

export interface Generated {
  reply: ModelReply;
  contextSize: number;
}

export type Answer<Result> = {event: ModelEvent} | {result: Result} | {error: ErrorInfo};

/** Raise it when the messages above change. A process of the earlier version then idles until it ends. */
const VERSION = 1;
/** The address of a socket holds 104 bytes on macOS. */
const LONGEST_ADDRESS = 100;

export interface DaemonPlace {
  /** Holds the log and the saved prefixes. */
  folder: string;
  socket: string;
}

/** Profiles share their downloads, and so the process. */
export function daemonPlace(downloads: string): DaemonPlace {
  const folder = join(existsSync(downloads) ? realpathSync(downloads) : downloads, 'engine');
  const socket = join(folder, `v${VERSION}.sock`);
  if (Buffer.byteLength(socket) <= LONGEST_ADDRESS) return {folder, socket};
  const name = createHash('sha256').update(socket).digest('hex').slice(0, 24);
  return {folder, socket: join('/tmp', `hermes-${process.getuid?.()}`, `${name}.sock`)};
}

/** Only this user may reach the socket, and nobody else may put one in its place. */
export function makePrivate(folder: string): void {
  mkdirSync(folder, {recursive: true, mode: 0o700});
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.()) {
    throw new HermesError('unsafe_folder', `The embedded model cannot use ${folder}, which is not a folder of yours.`, {
      suggestion: 'Remove it, and try again.',
    });
  }
  if (stats.mode & 0o077) chmodSync(folder, 0o700);
}
