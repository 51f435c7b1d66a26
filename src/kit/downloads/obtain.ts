import {setTimeout} from 'node:timers/promises';
import {errorCode, HermesError, UsageError} from '../../protocol/errors.ts';
import {formatBytes} from '../amounts.ts';
import {requireLasting} from '../ephemeral.ts';
import {withFileLock} from '../lock.ts';
import type {Profile} from '../profile.ts';
import {ask, canAsk} from '../prompts.ts';
import type {PluginSession} from '../session.ts';
import {type Download, downloadsFolder, requireRoom} from './download.ts';
import {downloadSettings} from './settings.ts';

export interface ObtainOptions {
  profile: Profile;
  /** What needs them, as the subject of a sentence: "The embedded model". */
  purpose: string;
  /** Whose user is asked and told. Without one, the question goes to the terminal. */
  session?: PluginSession | undefined;
  /** A command's `--yes`. */
  yes?: boolean | undefined;
  /** False keeps the question off the terminal even when there is one. */
  mayAsk?: boolean;
  signal?: AbortSignal | undefined;
  /** Receives lines of progress, which are otherwise the session's notices. */
  report?: ((text: string) => void) | undefined;
}

/** Progress comes as lines, so it waits for both some time and some headway. */
const REPORT_AFTER = {ms: 2000, share: 0.05};

/** Fetches whatever is missing, after one question for all of it. It costs nothing when all is there. */
export async function obtain(downloads: readonly Download[], options: ObtainOptions): Promise<void> {
  const missing = downloads.filter((download) => !download.isPresent());
  if (missing.length === 0) return;
  requireLasting(options.profile, `${options.purpose} needs a download, and the downloads`);
  const {session, signal = new AbortController().signal} = options;
  const report = options.report ?? ((text) => session?.notice('info', 'download', text));
  const sized = (label: string, bytes: number | undefined) => (bytes ? `${label} (${formatBytes(bytes)})` : label);
  // Servers hear nothing, not even a question about a size, before the user has agreed.
  await getConsent(
    missing.map(({label, bytes}) => sized(label, bytes)),
    options,
  );
  const sizes = await Promise.all(missing.map((download) => download.size({signal, report})));
  const total = sizes.reduce<number>((sum, bytes) => sum + (bytes ?? 0), 0);
  requireRoom(options.purpose, missing[0]?.path ?? '', total);

  for (const [index, download] of missing.entries()) {
    await whenUnlocked(download, signal, report, async () => {
      if (download.isPresent()) return;
      report(`Downloading ${sized(download.label, sizes[index])}…`);
      await download.fetch({signal, report, onProgress: progressLines(report)});
    });
  }
}

async function getConsent(items: string[], options: ObtainOptions): Promise<void> {
  const {profile, purpose, session, yes, mayAsk = true, signal} = options;
  const {autoAccept} = downloadSettings;
  if (yes || (session ? session.setting(autoAccept) : profile.get(autoAccept))) return;
  const need = `${purpose} needs a download, kept in ${downloadsFolder(profile)}:\n${items.map((item) => `  ${item}`).join('\n')}`;
  const message = `${need}\nDownload now?`;
  let answer: string | undefined;
  if (session) answer = await session.ask({kind: 'confirm', message: need});
  else if (mayAsk && canAsk()) answer = (await ask(({confirm}, streams) => confirm({message}, streams))) ? 'yes' : 'no';
  signal?.throwIfAborted();
  if (answer === 'yes') return;
  if (answer === 'no') throw new HermesError('download_declined', `${purpose} cannot run without its download.`);
  throw new UsageError('confirmation_required', need, {
    suggestion: `Pass --yes to agree, or run: hermes config set ${autoAccept.key} true`,
  });
}

/** Another process may take an hour over the same download, and the wait must stay interruptible. */
async function whenUnlocked(
  {path, label}: Download,
  signal: AbortSignal,
  report: (text: string) => void,
  action: () => Promise<void>,
): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    signal.throwIfAborted();
    try {
      return await withFileLock(path, action, {timeoutMs: 0});
    } catch (error) {
      if (errorCode(error) !== 'locked') throw error;
    }
    if (attempt === 0) report(`Waiting for another download of ${label}…`);
    await setTimeout(200);
  }
}

/** Turns counts of bytes into a few lines for the user. */
export function progressLines(report: (text: string) => void) {
  let last: {time: number; received: number} | undefined;
  return (received: number, total: number | undefined) => {
    const time = Date.now();
    last ??= {time, received};
    const gained = received - last.received;
    if (time - last.time < REPORT_AFTER.ms || Math.abs(gained) < (total ?? received) * REPORT_AFTER.share) return;
    const share = total ? ` of ${formatBytes(total)} (${Math.floor((received / total) * 100)}%)` : '';
    report(`${formatBytes(received)}${share}, ${formatBytes((Math.max(0, gained) / (time - last.time)) * 1000)}/s`);
    last = {time, received};
  };
}
