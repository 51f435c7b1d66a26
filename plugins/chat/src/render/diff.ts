import {inert} from 'hermes/kit';
import {head, plural} from 'hermes/shared';
import type {Theme} from '../skins/index.ts';
import {hang, truncate, truncateStart, wrap} from './wrap.ts';

const MAX_FILES = 6;
const MAX_LINES = 80;
const LONGEST_LINE = 2000;
const GIT_NOTE = /^(index|old|new|deleted|similarity|rename|copy|Binary) /;

interface DiffLine {
  /** How many file headers there are up to here. */
  file: number;
  isHeader: boolean;
  text: string;
}

function fileTitle(oldHeader: string, newHeader: string, isGit: boolean): string {
  const [before = '', after = ''] = [oldHeader, newHeader].map((header) => header.slice(4).split('\t')[0]);
  if (before === '/dev/null') return `${isGit ? after.replace('b/', '') : after} (new)`;
  if (after === '/dev/null') return `${isGit ? before.replace('a/', '') : before} (deleted)`;
  if (before.startsWith('a/') && after === `b/${before.slice(2)}`) return before.slice(2);
  return before === after ? after : `${before} → ${after}`;
}

/** Counts the lines of each hunk, since a removed `-- comment` looks like a file header. */
function parseDiff(diff: string): DiffLine[] {
  const lines = diff.replace(/\r?\n$/, '').split(/\r?\n/);
  const parsed: DiffLine[] = [];
  let file = 0;
  let oldLinesLeft = 0;
  for (let index = 0; index < lines.length; index++) {
    const text = lines[index] ?? '';
    const next = lines[index + 1];
    if (oldLinesLeft <= 0 && text.startsWith('--- ') && next?.startsWith('+++ ')) {
      parsed.push({file: ++file, isHeader: true, text: fileTitle(text, next, diff.startsWith('diff --git '))});
      index++;
    } else if (text.startsWith('diff --git ')) {
      const notes: string[] = [];
      while (GIT_NOTE.test(lines[index + 1] ?? '')) notes.push(lines[++index] ?? '');
      oldLinesLeft = 0;
      if (lines[index + 1]?.startsWith('--- ')) continue;
      // An empty, binary or renamed file has no other header.
      parsed.push({file: ++file, isHeader: true, text: text.replace(/^.* "?b\/|"$/g, '')});
      for (const note of notes) if (!note.startsWith('index ')) parsed.push({file, isHeader: false, text: note});
    } else if (text && !/^(index |Index: |={10})/.test(text)) {
      const hunk = /^@@ -\d+(?:,(\d+))? /.exec(text);
      if (hunk) oldLinesLeft = Number(hunk[1] ?? 1);
      else if (/^[- ]/.test(text)) oldLinesLeft--;
      else if (text.startsWith('[')) oldLinesLeft = 0;
      parsed.push({file, isHeader: false, text});
    }
  }
  return parsed;
}

/** Changed lines wrap, so that an approval never hides their end without saying so. */
function rowsOf({isHeader, text: raw}: DiffLine, theme: Theme, width: number): string[] {
  const cut = raw.length > LONGEST_LINE ? `… ${plural(raw.length - LONGEST_LINE, 'more character')}` : '';
  const text = inert(head(raw, LONGEST_LINE)).replaceAll('\t', '    ') + cut;
  if (isHeader) return [theme.bold(theme.paint('session_label', truncateStart(text, width)))];
  const sign = text[0];
  if (sign !== '+' && sign !== '-') {
    return [theme.paint(sign === '@' ? 'session_border' : 'banner_dim', truncate(text, width))];
  }
  return hang(sign, text.slice(1), width).map((row) => theme.tint(sign === '+' ? 'ui_ok' : 'ui_error', row));
}

/** A unified diff in colour: at most 6 files and 80 rows, then a count of what is left out. */
export function diffLines(diff: string, theme: Theme, width: number): string[] {
  const lines = parseDiff(diff);
  const rows: string[] = [];
  let shown = 0;
  for (const line of lines) {
    const added = rowsOf(line, theme, width - 3);
    if (line.file > MAX_FILES || rows.length + added.length > MAX_LINES) break;
    rows.push(...added);
    shown++;
  }
  const hidden = lines.slice(shown);
  const files = hidden.filter((line) => line.isHeader).length;
  const summary = `… ${plural(hidden.length - files, 'more line')}${files ? `, ${plural(files, 'more file')}` : ''}`;
  if (hidden.length > 0) rows.push(...wrap(theme.dim(summary), width - 3));
  return rows.map((row) => `  ${row}`);
}
