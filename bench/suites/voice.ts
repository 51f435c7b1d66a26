import {execFile} from 'node:child_process';
import {mkdirSync, rmSync, statSync, symlinkSync} from 'node:fs';
import {homedir} from 'node:os';
import {join} from 'node:path';
import {setTimeout} from 'node:timers/promises';
import {promisify} from 'node:util';
import {spawn} from '@lydell/node-pty';
import {HERMES} from '../folders.ts';
import {OURS_ALONE, type Suite, unable} from '../measure.ts';

const REPLY = 'Here is what I found. The tests pass, and the build is ready to ship.';
const PASSAGE = `The morning train left the station. A woman in a green coat was reading the newspaper.
Two children were playing cards near the door. After an hour, the train stopped in a small village.
A farmer got on with a basket of apples. Later the sun came out over the mountains.
`.repeat(2);
/** 50 tokens a second. */
const TOKEN_GAP_MS = 20;

async function until(what: string, isDone: () => unknown): Promise<void> {
  for (const deadline = Date.now() + 60_000; !isDone(); await setTimeout(20)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`);
  }
}

/** The first run fetches the default models, about 400 MB, into the cache of the live tests. */
export const voice: Suite = async (bench) => {
  if (!bench.isOurs) unable(OURS_ALONE);
  const [node, bin] = HERMES;
  let firstTokenAt = 0;
  const user = await bench.user(
    () => {
      firstTokenAt = Date.now() + TOKEN_GAP_MS;
      return {text: REPLY.split(/(?= )/), gapMs: TOKEN_GAP_MS};
    },
    {config: {voice: {auto_tts: true, play_command: '[ -e sound ] || : > sound; cat > last.wav'}}},
  );
  const cache = process.env.HERMES_LIVE_CACHE ?? join(homedir(), '.cache', 'hermes-live-tests');
  const downloads = join(cache, 'voice', 'downloads');
  mkdirSync(downloads, {recursive: true});
  const home = join(user.home, '.hermes');
  symlinkSync(downloads, join(home, 'downloads'));

  // Downloads need this machine's network settings.
  const options = {cwd: user.cwd, env: {...process.env, HERMES_HOME: home}};
  const online = (...args: string[]) => promisify(execFile)(node, [bin, 'voice', ...args, '--yes', '--json'], options);
  const {seconds} = JSON.parse((await online('speak', PASSAGE, '-o', 'passage.wav')).stdout);
  const {text} = JSON.parse((await online('transcribe', 'passage.wav')).stdout);
  if (!/mountains/i.test(text)) throw new Error(`The passage was heard as: ${text}`);

  /** The second reply of a chat, when the voice is loaded, as it is once the user has typed or spoken a prompt. */
  async function firstSound(): Promise<number> {
    const chat = spawn(node, [bin, '--compact'], {cwd: user.cwd, env: {...user.env, TERM: 'xterm'}});
    const exited = new Promise((resolve) => chat.onExit(resolve));
    const marker = join(user.cwd, 'sound');
    let screen = '';
    chat.onData((data) => {
      screen += data;
    });
    try {
      await until('the chat', () => screen.includes('bench-model'));
      for (const prompt of ['Hello', 'Again']) {
        rmSync(marker, {force: true});
        chat.write(`\x1b[200~${prompt}\x1b[201~\r`);
        await until('a sound', () => statSync(marker, {throwIfNoEntry: false}));
        // The rest of the reply is made and played.
        if (prompt === 'Hello') await setTimeout(2500);
      }
      return statSync(marker).mtimeMs - firstTokenAt;
    } finally {
      chat.kill('SIGTERM');
      await exited;
    }
  }

  return [
    {
      work: `Transcribing ${Math.round(seconds)} s locally, real-time factor`,
      unit: '%',
      target: 25,
      sample: async () =>
        ((await user.time(['voice', 'transcribe', 'passage.wav'], 'ountains')) / (seconds * 1000)) * 100,
      maxSamples: 3,
    },
    {work: 'First token to first sound, local voice', unit: 'ms', target: 25, sample: firstSound, maxSamples: 3},
  ];
};
