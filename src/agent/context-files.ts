import {existsSync, readdirSync, statSync} from 'node:fs';
import {join, relative} from 'node:path';
import {formatBytes} from '../kit/amounts.ts';
import {isInside, readTextIfExists, resolveLinks} from '../kit/files.ts';
import {projectFolders} from '../kit/project.ts';
import {errorMessage} from '../protocol/errors.ts';

export interface ContextFile {
  /** Relative to the working folder. */
  name: string;
  text: string;
}

/** An instruction file of the project whose text is somewhere else. */
export interface OutsideLink {
  path: string;
  target: string;
  project: string;
}

interface Reader {
  mayFollow(link: OutsideLink): Promise<boolean>;
  warn(text: string): void;
}

const MAX_FILE_BYTES = 5_000_000;

/** The text of a file that shapes the prompt. One that cannot be used is reported, and the session goes on. */
export function readInstructions(path: string, warn: (text: string) => void): string | undefined {
  try {
    const stats = statSync(path, {throwIfNoEntry: false});
    if (!stats?.isFile()) return undefined;
    if (stats.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${formatBytes(MAX_FILE_BYTES)}`);
    return readTextIfExists(path)?.trim() || undefined;
  } catch (error) {
    warn(`${path} is left out of the prompt: ${errorMessage(error)}`);
    return undefined;
  }
}

function cursorRules(cwd: string): string[] {
  const folder = join(cwd, '.cursor', 'rules');
  try {
    const names = readdirSync(folder).filter((name) => name.endsWith('.mdc'));
    return names.sort().map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** The project's instructions: the first of these kinds that it has, outermost file first. */
export async function readContextFiles(cwd: string, {mayFollow, warn}: Reader): Promise<ContextFile[]> {
  const folders = projectFolders(cwd);
  const project = resolveLinks(folders.at(-1) ?? cwd);
  // A cloned repository must not be able to send any file of the user's to the model.
  const mayRead = async (path: string) => {
    const target = resolveLinks(path);
    if (isInside(project, target)) return true;
    if (/\.mdc?$/i.test(target)) return mayFollow({path, target, project});
    warn(`${path} is left out of the prompt: it links to a file outside the project that is not Markdown.`);
    return false;
  };
  const read = async (paths: string[], most = paths.length) => {
    const files: ContextFile[] = [];
    for (const path of paths) {
      const text = files.length < most && readInstructions(path, warn);
      if (text && (await mayRead(path))) files.push({name: relative(cwd, path), text});
    }
    return files;
  };
  const onePerFolder = (...names: string[]) =>
    folders.flatMap((folder) => names.map((name) => join(folder, name)).find((path) => existsSync(path)) ?? []);
  const kinds = [
    () => read(onePerFolder('.hermes.md', 'HERMES.md', 'hermes.md'), 1),
    () => read(onePerFolder('AGENTS.override.md', 'AGENTS.md', 'agents.md', 'Agents.md').reverse()),
    () => read(onePerFolder('CLAUDE.md', 'claude.md', 'Claude.md').reverse()),
    () => read([join(cwd, '.cursorrules'), ...cursorRules(cwd)]),
  ];
  for (const kind of kinds) {
    const files = await kind();
    if (files.length > 0) return files;
  }
  return [];
}
