import {readdirSync} from 'node:fs';
import {isEscaped, listFolder, nameFromBytes, onDisk} from 'hermes/shared';

/** The path that these bytes spell, given as a Latin-1 string. */
export function pathFrom(latin1: string): string {
  if (!/[\x80-\xff]/.test(latin1)) return latin1;
  const names = latin1.split('/').map((name) => nameFromBytes(Buffer.from(name, 'latin1')));
  return names.join('/');
}

/** The reverse of `pathFrom`. */
export const bytesOf = (path: string): string =>
  /[\u0080-\uffff]/.test(path) ? Buffer.from(onDisk(path)).toString('latin1') : path;

/** A path as people read it. */
export const readable = (path: string): string => onDisk(path).toString();

/** Reads a folder as bytes only when a name calls for it, since that is slower. */
export function namesIn(folder: string): string[] {
  const names = readdirSync(onDisk(folder));
  const all = names.join('/');
  return all.includes('\ufffd') || isEscaped(all) ? listFolder(folder).map(({name}) => name) : names;
}
