import {fileBlock} from '../agent/small/prompt.ts';
import type {ToolDefinition} from '../kit/tools.ts';
import {openEntry} from '../tools/file/open-entry.ts';
import {glance} from '../tools/small/glance.ts';
import {amendTool} from '../tools/toolsets.ts';
import type {RunScope} from './run-scope.ts';
import {peek} from './tool-calls.ts';

const LINES_PER_FILE = 30;
const CHARACTERS_PER_FILE = 2000;
const MOST_FILES = 4;
const MOST_GUESSES = 12;

/** What a small model would otherwise invent: the folder's paths, and the files that the prompt names. */
export async function gatherBriefing(run: RunScope, prompt: string): Promise<{listing: string; files: string}> {
  const readFile = run.session.tools.find(({name}) => name === 'read_file');
  if (!readFile) return {listing: '', files: ''};
  const reader = (kind: 'file' | 'folder'): ToolDefinition =>
    amendTool(readFile, {
      async run({path}, context) {
        const isFolder = (await openEntry(path, 'read', context))().existing().isDirectory();
        if (isFolder !== (kind === 'folder')) return {content: '', isError: true};
        return glance(path, LINES_PER_FILE, {
          ...context,
          outputLimit: Math.min(context.outputLimit, CHARACTERS_PER_FILE),
        });
      },
    });

  const listing = await peek(run, reader('folder'), {path: '.'});
  const files: string[] = [];
  for (const path of namedPaths(prompt, listing?.split('\n') ?? []).slice(0, MOST_GUESSES)) {
    const text = await peek(run, reader('file'), {path});
    if (text !== undefined && files.push(fileBlock(path, text)) === MOST_FILES) break;
  }
  return {listing: listing ?? '', files: files.join('\n\n')};
}

/** Words that look like a path in the folder, or are the name of one of its listed files. */
function namedPaths(prompt: string, listed: string[]): string[] {
  const words = (prompt.match(/[\p{L}\p{N}_.~/-]+/gu) ?? []).map((word) => word.replace(/^\.\/|\.+$/g, ''));
  const paths = words.flatMap((word) => {
    const matches = listed.filter((path) => `/${path}`.endsWith(`/${word}`));
    return matches.length > 0 || !/^(?![~/]|.*\.\.).*[./]\p{L}/u.test(word) ? matches : [word];
  });
  return [...new Set(paths)];
}
