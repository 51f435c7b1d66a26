import {readdirSync, readFileSync, type Stats, statSync} from 'node:fs';
import {resolve} from 'node:path';
import {fileURLToPath} from 'node:url';
import {type Image, UsageError} from 'hermes/kit';
import {decodeText, errorMessage, expandHome, formatBytes, imageFrom, MAX_IMAGE_BYTES} from 'hermes/shared';
import {checkedImage} from './image.ts';

/** About 64,000 tokens. The agent can search a larger file and read parts of it. */
const MAX_TEXT_BYTES = 256_000;
const MAX_FOLDER_ENTRIES = 500;

export interface Attached {
  attachments: {name: string; text: string}[];
  images: Image[];
  /** Why a file that was named is not among them. */
  problems: string[];
}

function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function readImageFile(name: string, cwd: string): Image {
  const path = droppedPaths(name)[0] ?? resolve(cwd, expandHome(name.replace(/^(['"])(.*)\1$/, '$2')));
  const stats = statsOf(path);
  if (!stats?.isFile()) throw new UsageError('unreadable_file', `There is no file ${path}.`);
  const image = stats.size <= MAX_IMAGE_BYTES * 10 && checkedImage(readFileSync(path), name);
  if (image) return image;
  throw new UsageError('not_an_image', `${name} is not a PNG, JPEG, GIF or WebP image that a model can read.`);
}

export const isImageName = (path: string) => /\.(png|jpe?g|gif|webp)$/i.test(path);

/** The files that a terminal typed because they were dropped on it. Empty when the text is anything else. */
export function droppedPaths(text: string): string[] {
  const line = text.trim();
  if (line.length > 8000 || !/^['"]?(\/|~\/|file:\/\/)/.test(line)) return [];
  const words = (line.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3'),
  );
  const readings = [[line], words].map((paths) => paths.map(localPath));
  return readings.find((paths) => paths.every((path) => path.startsWith('/') && statsOf(path)?.isFile())) ?? [];
}

function localPath(word: string): string {
  try {
    return word.startsWith('file://') ? fileURLToPath(word) : expandHome(word);
  } catch {
    return word;
  }
}

/** Reads what a message names with `@`. A word that is no path, such as `@alice`, is left alone. */
export function readMentions(text: string, cwd: string): Attached {
  const attached: Attached = {attachments: [], images: [], problems: []};
  const pathOf = (name: string) => resolve(cwd, expandHome(name));
  const names = Array.from(text.matchAll(/(?<!\S)@(?:"([^"\n]+)"|(\S{1,1000}))/g), ([, quoted, word = '']) =>
    [quoted ?? word, word.replace(/[.,;:!?)'"]+$/, '')].find((name) => name && statsOf(pathOf(name))),
  );
  for (const name of new Set(names)) {
    if (name === undefined) continue;
    try {
      const content = readContent(pathOf(name));
      if (typeof content === 'string') attached.attachments.push({name, text: content});
      else attached.images.push(content);
    } catch (error) {
      attached.problems.push(`${name} is not attached: ${errorMessage(error)}`);
    }
  }
  return attached;
}

function readContent(path: string): string | Image {
  const stats = statSync(path);
  if (stats.isDirectory()) {
    const names = readdirSync(path, {withFileTypes: true}).map(
      (entry) => entry.name + (entry.isDirectory() ? '/' : ''),
    );
    const more = names.length - MAX_FOLDER_ENTRIES;
    return [...names.slice(0, MAX_FOLDER_ENTRIES), ...(more > 0 ? [`… and ${more} more`] : [])].join('\n');
  }
  if (!stats.isFile()) throw new Error('it is not a regular file.');
  if (isImageName(path)) return readImageFile(path, '/');
  if (stats.size > MAX_TEXT_BYTES) {
    throw new Error(`it is larger than ${formatBytes(MAX_TEXT_BYTES)}. The agent can still read parts of it.`);
  }
  const bytes = readFileSync(path);
  const content = imageFrom(bytes) ?? decodeText(bytes).replace(/\r\n?/g, '\n');
  if (typeof content === 'string' && content.includes('\0')) throw new Error('it is binary data.');
  return content;
}
