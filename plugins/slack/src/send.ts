import {readFileSync, statSync} from 'node:fs';
import {basename} from 'node:path';
import {stripVTControlCharacters} from 'node:util';
import {HermesError, UsageError} from 'hermes/kit';
import {decodeText, describeError, errorCode, errorMessage, formatBytes, plural} from 'hermes/shared';
import {labelOf, type Place} from './channels.ts';
import type {Slack} from './client.ts';
import {toMrkdwn} from './mrkdwn.ts';
import {splitMessage} from './split.ts';

export const MAX_TEXT_LENGTH = 100_000;
const MAX_FILE_BYTES = 100_000_000;
/** As for git, a NUL within this many bytes makes a file binary. */
const BINARY_TEST_LENGTH = 8000;

export interface Upload {
  filename: string;
  file: Buffer;
}

export function textTooLong(): UsageError {
  return new UsageError('input_too_large', `The text is longer than ${plural(MAX_TEXT_LENGTH, 'character')}.`, {
    suggestion: 'Send it as a file, with `hermes slack send --file`.',
  });
}

export function readUpload(path: string): Upload {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size === 0) throw new Error('it is empty');
    if (stats.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${formatBytes(MAX_FILE_BYTES)}`);
    return {filename: basename(path), file: readFileSync(path)};
  } catch (error) {
    const reason = errorCode(error) === 'ENOENT' ? 'it does not exist' : errorMessage(error);
    throw new UsageError('unreadable_file', `Cannot send ${path}: ${reason}.`);
  }
}

interface Post {
  text: string;
  upload?: Upload | undefined;
  mentions?: boolean;
  mask(text: string): string;
}

/** A file without secrets goes byte for byte. A text file with some goes as UTF-8, masked and without colours. */
function maskUpload({filename, file}: Upload, {mask}: Post, slack: Slack): Upload {
  const text = stripVTControlCharacters(decodeText(file));
  const masked = mask(text);
  if (masked === text || text.slice(0, BINARY_TEST_LENGTH).includes('\0')) {
    // Binary data can pass for UTF-16, in which a key among its bytes would not show.
    const raw = file.toString();
    if (masked === text && mask(raw) === raw) return {filename, file};
    throw new UsageError('secret_in_file', `Cannot send ${filename}: it holds a secret, and a mask would damage it.`, {
      suggestion: 'Take the secret out, or send its content as text.',
    });
  }
  slack.warn(`Secrets in ${filename} were masked.`);
  return {filename, file: Buffer.from(masked)};
}

/** Posts Markdown, in as many messages as it takes. With an upload, the last of them is the file's comment. */
export async function send(slack: Slack, place: Place, post: Post) {
  const {text, mentions, mask} = post;
  if (text.length > MAX_TEXT_LENGTH) throw textTooLong();
  const upload = post.upload && maskUpload(post.upload, post, slack);
  // Colours go first, since one can start in the middle of a secret.
  const parts = splitMessage(toMrkdwn(mask(stripVTControlCharacters(text)).toWellFormed(), {mentions}));
  if (parts.length === 0 && !upload) throw new UsageError('empty_message', 'The message is empty.');
  const initial_comment = upload && parts.pop();
  const {id: channel, thread} = place;
  const ts: string[] = [];
  let file_id: string | null = null;
  try {
    for (const part of parts) {
      // A preview makes Slack fetch the address, which in a model's text could carry data away.
      const message = {channel, text: part, thread_ts: thread ?? undefined, unfurl_links: false, unfurl_media: false};
      ts.push((await slack.write((web) => web.chat.postMessage(message), labelOf(place))).ts ?? '');
    }
    if (upload) {
      const to = thread ? {channel_id: channel, thread_ts: thread} : {channel_id: channel};
      const {files} = await slack.write(
        (web) => web.filesUploadV2({...upload, ...to, initial_comment}),
        labelOf(place),
      );
      file_id = files[0]?.files?.[0]?.id ?? null;
    }
  } catch (error) {
    if (ts.length === 0 || errorCode(error) === 'interrupted') throw error;
    const {code, message, suggestion} = describeError(error);
    const progress = `${ts.length} of ${parts.length + (upload ? 1 : 0)} parts had been posted.`;
    throw new HermesError(code, `${message} ${progress}`, {suggestion: suggestion ?? undefined, cause: error});
  }
  return {channel: place, ts, file_id};
}
