import {createTwoFilesPatch, FILE_HEADERS_ONLY} from 'diff';
import {formatBytes} from '../../kit/amounts.ts';
import {decodeText, detectEncoding, encoderLike} from '../../kit/encoding.ts';
import {head, lineEnding, plural} from '../../kit/text.ts';
import type {ToolContext, ToolOutput} from '../../kit/tools.ts';
import {HermesError} from '../../protocol/errors.ts';
import {countMasks} from '../masking.ts';
import type {FileEntry} from './disk.ts';
import {openEntry} from './open-entry.ts';
import {replaceText} from './replace.ts';
import {findUnseen, markPatched, markSeen, type Unseen} from './seen.ts';
import {isBinary} from './text.ts';

export interface WriteArgs {
  path: string;
  content: string;
}

export interface PatchArgs {
  path: string;
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

/** An edit that is worked out but not yet made. */
interface Change {
  entry: FileEntry;
  before: string;
  after: string;
  bytes: Buffer;
  report: string;
  /** Records what the model knows of the file once the edit is made. */
  remember(): Promise<void> | undefined;
}

const MAX_EDITED_BYTES = 20e6;
const DIFF_TIMEOUT_MS = 250;
/** The timeout does not cover splitting the texts into lines. */
const LONGEST_DIFFED_TEXT = 2e6;
const LONGEST_DIFF = 50_000;

function requireFile(entry: FileEntry, path: string): FileEntry {
  if (entry.stats?.isDirectory() || path.endsWith('/')) {
    throw new HermesError('not_a_file', `${entry.name} names a folder. Give the path of a file.`);
  }
  return entry;
}

/** Throws for a file that is missing, binary or too large. */
function loadText(entry: FileEntry) {
  const refusal = (reason: string) => new HermesError('not_editable', `Nothing was changed: ${entry.name} ${reason}.`);
  if (entry.existing().size > MAX_EDITED_BYTES) throw refusal(`is over ${formatBytes(MAX_EDITED_BYTES)}`);
  const bytes = entry.read();
  const encoding = detectEncoding(bytes);
  const text = decodeText(bytes, encoding);
  if (isBinary(text)) throw refusal('is a binary file');
  return {bytes, encoding, text, encode: encoderLike(bytes, encoding)};
}

function refuseNewMasks(before: string, after: string): void {
  if (countMasks(after) <= countMasks(before)) return;
  throw new HermesError(
    'mask_in_content',
    'Nothing was changed: the new text holds a [hidden-secret:…] mask, which would take the place of the real ' +
      'secret. Use patch on the other lines, and leave the masked ones out.',
  );
}

function describeUnseen(unseen: Unseen): string {
  switch (unseen.reason) {
    case 'unread':
      return 'exists, and you have not read it. Call read_file first, or use patch';
    case 'changed':
      return 'has changed since you saw it. Call read_file again, or use patch';
    case 'partly':
      return `has text that you have not read, from line ${unseen.line} on. Read the rest, or use patch`;
    case 'hidden':
      return 'holds a secret that you saw only as a mask, and it would be lost. Use patch on the other lines';
  }
}

function planWrite({content}: WriteArgs, entry: FileEntry, context: ToolContext): Change {
  const old = entry.stats && loadText(entry);
  let after = content.toWellFormed();
  // A file that has a byte order mark keeps it, and must not gain a second.
  if (old?.encode?.('')?.length) after = after.replace(/^\ufeff/, '');
  const ending = lineEnding(old?.text ?? '');
  if (ending !== '\n') after = after.replace(/\r?\n/g, ending);
  refuseNewMasks(old?.text ?? '', after);

  const inOldEncoding = old?.encode?.(after);
  const bytes = inOldEncoding ?? Buffer.from(after);
  // Nothing is lost when the file is blank, or stays as it is.
  const unseen = old?.text.trim() && old.text !== after && findUnseen(context, entry.path, old.bytes, old.text);
  if (unseen) throw new HermesError('not_seen', `Nothing was changed: ${entry.name} ${describeUnseen(unseen)}.`);

  const lines = plural(after ? content.replace(/\n$/, '').split('\n').length : 0, 'line');
  const why = old?.encode ? `${old.encoding} lacks some of its characters` : 'its encoding was damaged or unknown';
  const note = old && !inOldEncoding ? ` It is now UTF-8, since ${why}.` : '';
  const report = `${entry.stats ? 'Replaced' : 'Created'} ${entry.name} (${lines}).${note}`;
  const remember = () => markSeen(context.session, entry.path, bytes);
  return {entry, before: old?.text ?? '', after, bytes, report, remember};
}

function planPatch(args: PatchArgs, entry: FileEntry, context: ToolContext): Change {
  const old = loadText(entry);
  if (!old.encode) {
    const reason = `${entry.name} has bytes that are not ${old.encoding}, and they would not survive an edit`;
    throw new HermesError('damaged_text', `Nothing was changed: ${reason}. Change it in the terminal.`);
  }
  const oldText = args.old_string.toWellFormed();
  const newText = args.new_string.toWellFormed();
  const {text, summary} = replaceText(old.text, {oldText, newText, all: args.replace_all ?? false}, context.mask);
  refuseNewMasks(old.text, text);
  const bytes = old.encode(text);
  if (!bytes) {
    const reason = `${entry.name} is not Unicode, and its encoding (read as ${old.encoding}) lacks a character of new_string`;
    throw new HermesError('not_encodable', `Nothing was changed: ${reason}.`);
  }
  const remember = () => markPatched(context, entry.path, old.bytes, bytes);
  return {entry, before: old.text, after: text, bytes, report: `Patched ${entry.name}: ${summary}`, remember};
}

function diffOf({entry, before, after, bytes}: Change, {mask}: ToolContext): string {
  const oldName = entry.stats ? entry.name : '/dev/null';
  const options = {context: 3, timeout: DIFF_TIMEOUT_MS, headerOptions: FILE_HEADERS_ONLY};
  const isDiffable = Math.max(before.length, after.length) <= LONGEST_DIFFED_TEXT;
  const diff = isDiffable && createTwoFilesPatch(oldName, entry.name, before, after, undefined, undefined, options);
  if (!diff) return `--- ${oldName}\n+++ ${entry.name}\n[No diff: the file becomes ${formatBytes(bytes.length)}.]\n`;
  const masked = mask(diff).toWellFormed();
  return masked.length > LONGEST_DIFF ? `${head(masked, LONGEST_DIFF)}\n[The diff is cut here.]\n` : masked;
}

type Plan<Args> = (args: Args, entry: FileEntry, context: ToolContext) => Change;

/** Nothing waits between reading a local file and writing it, so edits by parallel sessions cannot undo each other. */
function applying<Args extends {path: string}>(plan: Plan<Args>) {
  return async (args: Args, context: ToolContext): Promise<ToolOutput> => {
    const open = await openEntry(args.path, 'write', context);
    const change = plan(args, requireFile(open(), args.path), context);
    context.signal.throwIfAborted();
    await change.entry.write(change.bytes);
    await change.remember();
    return {content: change.report, display: {diff: diffOf(change, context)}};
  };
}

/** A call that will be refused has no diff; running it gives the reason. */
function previewing<Args extends {path: string}>(plan: Plan<Args>) {
  return async (args: Args, context: ToolContext): Promise<string | undefined> => {
    try {
      const open = await openEntry(args.path, 'write', context);
      return diffOf(plan(args, requireFile(open(), args.path), context), context);
    } catch (error) {
      if (error instanceof HermesError) return undefined;
      throw error;
    }
  };
}

export const writeFile = applying(planWrite);
export const patchFile = applying(planPatch);
export const previewWrite = previewing(planWrite);
export const previewPatch = previewing(planPatch);
