import {createTwoFilesPatch, FILE_HEADERS_ONLY} from 'diff';
import {type Change, hasSameContent} from './folder/changes.ts';
import {type Entry, hasContent, readContent} from './folder/entries.ts';

const TIMEOUT_MS = 2000;
const NOTHING = Buffer.alloc(0);

const gitMode = ({kind, mode}: Entry) => ((kind === 'link' ? 0o120000 : 0o100000) | mode).toString(8);

function modeLines({before, after}: Change): string {
  if (!hasContent(before)) return `new file mode ${gitMode(after)}\n`;
  if (!hasContent(after)) return `deleted file mode ${gitMode(before)}\n`;
  return gitMode(before) === gitMode(after) ? '' : `old mode ${gitMode(before)}\nnew mode ${gitMode(after)}\n`;
}

/** One file's change in git's format. `saved` is its content in the checkpoint. */
export function diffOf(change: Change, name: string, saved: Buffer = NOTHING): string {
  const {path, before, after} = change;
  const title = `diff --git a/${name} b/${name}\n`;
  if (before.kind === 'unsaved' || after.kind === 'unsaved') return `${title}It is too large to compare.\n`;
  const header = title + modeLines(change);
  if (hasSameContent(change)) return header;
  const present = hasContent(after) ? readContent(path, after) : NOTHING;
  const [from, to] = [hasContent(before) ? `a/${name}` : '/dev/null', hasContent(after) ? `b/${name}` : '/dev/null'];
  if (saved.includes(0) || present.includes(0)) return `${header}Binary files ${from} and ${to} differ\n`;
  const options = {context: 3, timeout: TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY};
  const patch = createTwoFilesPatch(from, to, saved.toString(), present.toString(), undefined, undefined, options);
  return header + (patch ?? 'Too many lines differ to compare them.\n');
}
