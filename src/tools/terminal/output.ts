import {mkdirSync, readdirSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import type {Captured} from '../../kit/process.ts';
import {head, inert, plural, tail} from '../../kit/text.ts';
import type {ToolContext} from '../../kit/tools.ts';
import {maskAfterCut, maskBeforeCut} from '../masking.ts';

const KEPT_FILES = 30;

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what escape sequences are made of
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g;

/** Comes before masking, since a colour code can stand in the middle of a secret. */
export const plain = (text: string) => inert(text.replace(ESCAPES, '').replace(/\r+\n?/g, '\n'));

export function maskedText({head, tail, omittedBytes}: Captured, {mask}: Pick<ToolContext, 'mask'>): string {
  if (!omittedBytes) return mask(plain(head));
  const gap = `\n[about ${plural(omittedBytes, 'byte')} were not kept]\n`;
  return maskBeforeCut(plain(head), mask) + gap + maskAfterCut(plain(tail), mask);
}

export const spillFolder = (home: string) => join(home, 'cache', 'command-output');

/** Returns the file's path, or undefined when it cannot be written, which must not cost the result. */
function spill(text: string, {profile, session}: ToolContext): string | undefined {
  const folder = spillFolder(profile.stateHome);
  // The session's id lets `sessions delete` find the file.
  const path = join(folder, `${Date.now()}-${Math.random().toString(36).slice(2, 6)}-${session.session_id}.txt`);
  try {
    mkdirSync(folder, {recursive: true, mode: 0o700});
    const newestFirst = readdirSync(folder).sort().reverse();
    for (const name of newestFirst.slice(KEPT_FILES - 1)) rmSync(join(folder, name), {force: true});
    writeFileSync(path, text, {mode: 0o600, flag: 'wx'});
    return path;
  } catch {
    return undefined;
  }
}

/** A command's output in at most `limit` characters. Of longer output, the middle goes to a file. */
export function presentOutput(output: Captured, limit: number, context: ToolContext): string {
  const text = maskedText(output, context).trimEnd();
  if (text.length <= limit) return text;
  const path = spill(`${text}\n`, context);
  const saved = output.omittedBytes ? 'More of the start and the end' : 'All of it';
  const note = `\n[Output cut here. ${path ? `${saved} is in ${path}` : 'The rest could not be saved.'}]\n`;
  const room = Math.max(0, limit - note.length);
  // Failures and summaries come last, so the end gets the larger share.
  const start = head(text, Math.floor(room * 0.4));
  const end = tail(text, room - start.length);
  return start.replace(/\n.{0,200}$/, '') + note + end.replace(/^.{0,200}\n/, '');
}
