import {join} from 'node:path';
import {expect, test} from 'vitest';
import {sandbox} from '../../../test/support/sandbox.ts';
import {ESC, openChat} from '../../chat/test/interactive/support.ts';
import {ReplySpeaker} from '../src/chat/replies.ts';
import {microphone, openVoice, PLAYER, silence, speechServer, syllables} from './support.ts';

const CTRL_B = '\x02';
const played = (box) => () => (box.exists('played') ? box.read('played') : '');

test('Ctrl+B records until silence, the words land in the draft, and the reply is spoken', async () => {
  const box = sandbox();
  const {config, requests} = await speechServer({transcript: 'what is the time?'});
  const voice = {auto_tts: true, play_command: PLAYER, record_command: microphone(box, syllables(3), silence(4))};
  const reply = {reasoning: 'Private thought.', text: ['It is **no', 'on**. Run:\n```\ndate\n', '```\nBye']};
  const chat = await openChat([reply], {box, config: {...config, voice}});
  chat.type(`Well,${CTRL_B}`);
  await chat.waitFor('Well, what is the time?');
  expect(chat.server.requests).toEqual([]);
  expect(requests[0].audio.samples.filter(Boolean).length).toBe(syllables(3).filter(Boolean).length);
  chat.type('\r');
  await expect.poll(played(box)).toBe('It is noon.\nRun:\nBye\n');
  expect(chat.lastSent()).toContain('Well, what is the time?');
});

test('speech starts while the reply streams; Esc stops the speech, and then the run', async () => {
  const box = sandbox();
  const {config} = await speechServer();
  const voice = {
    play_command: `${PLAYER}; trap 'echo stopped >> played; exit' TERM; echo on >> played; sleep 600 & wait`,
  };
  const reply = {text: ['One. Two. Thr', 'ee.'], stopAfter: 1, ending: 'hang'};
  const chat = await openChat([reply], {box, config: {...config, voice}});
  chat.send('/voice tts');
  await chat.waitFor('Replies are spoken');
  chat.send('Count');
  await expect.poll(played(box)).toBe('One.\non\n');
  await chat.waitFor('Speaking');
  chat.type(ESC);
  await expect.poll(played(box)).toBe('One.\non\nstopped\n');
  await expect.poll(chat.text).not.toMatch(/Speaking|Interrupted/);
  chat.type(ESC);
  await chat.waitFor('Interrupted');
});

test('the microphone opens only once the speaker is quiet, and replies wait while it is open', async () => {
  const box = sandbox();
  const {config} = await speechServer({transcript: 'Dictated.'});
  const lasting = (name) => `trap 'sleep 0.2; echo ${name} off >> played; exit' TERM; echo ${name} on >> played`;
  const voice = {
    auto_tts: true,
    play_command: `${PLAYER}; ${lasting('speaker')}; sleep 600 & wait`,
    record_command: `${lasting('microphone')}; ${microphone(box, syllables(1).subarray(0, 4800), silence(0.1), syllables(1).subarray(0, 4800))} & wait`,
  };
  const chat = await openChat(['First. Unsaid.', 'Second.'], {box, config: {...config, voice}});
  chat.send('One');
  await expect.poll(played(box)).toContain('speaker on');
  chat.type(CTRL_B);
  await chat.waitFor(/Recording █+░/);
  chat.send('Two');
  await chat.waitFor('Second.');
  chat.type(CTRL_B);
  await chat.waitFor('Dictated.');
  await expect
    .poll(played(box))
    .toBe('First.\nspeaker on\nspeaker off\nmicrophone on\nmicrophone off\nSecond.\nspeaker on\n');
  expect(chat.server.requests).toHaveLength(2);
});

test('when voice fails the recording is kept and the text chat goes on', async () => {
  const box = sandbox();
  const {config} = await speechServer({failures: [[400, 'Out of order.']]});
  const record_command = microphone(box, syllables(2), silence(4));
  const voice = {auto_tts: true, record_command, play_command: 'echo no card >&2; exit 1'};
  const chat = await openChat(['Still here. Yes.'], {box, config: {...config, voice}, cols: 250});
  chat.type(CTRL_B);
  await chat.waitFor(/Out of order.*hermes voice transcribe/);
  expect(box.exists(join(box.home, 'cache', 'last-recording.wav'))).toBe(true);
  chat.send('Hello');
  await chat.waitFor('Still here.');
  await chat.waitFor('no card');
  chat.send('/voice status');
  await chat.waitFor(/Recording: Ctrl\+B\s+Spoken replies: off/);
  chat.send('/voice off');
  await chat.waitFor('Voice is off.');
  chat.type(`ac${CTRL_B}b`);
  await chat.waitFor('abc');
  expect(chat.count(/no card/g)).toBe(1);
});

test("a reply that is asked for again starts afresh, and neither a child's reply nor a key is spoken", async () => {
  const {api} = await openVoice({voice: {play_command: 'true'}}, {env: 'MY_API_KEY=fake_secret_value'});
  const said = [];
  let emit;
  const onEvent = (listener) => {
    emit = (type, text, parent_session_id) => listener({type, text, parent_session_id});
    return () => {};
  };
  const synthesize = async (sentence) => ({samples: silence(0), rate: said.push(sentence)});
  const speaker = new ReplySpeaker(
    {profile: api.profile, mask: api.mask, childEnv: api.childEnv},
    {onEvent, synthesizer: async () => ({synthesize}), onSpeaking() {}},
  );
  speaker.turnOn();
  emit('run.start');
  emit('message.delta', 'Void. Also void\n```\n');
  emit('message.reset');
  emit('message.delta', 'From a child. ', 'parent');
  emit('message.delta', 'Kept. It is fake_secret_value');
  emit('message.complete');
  await expect.poll(() => speaker.isSpeaking).toBe(false);
  expect(said).toEqual(['Kept.', expect.stringMatching(/^It is (?!.*secret.value)/)]);
});

test("Esc declines a voice's download, and replies are then not spoken", async () => {
  const box = sandbox();
  box.write('v.onnx.json', '{}');
  const config = {tts: {local: {voice: box.write('v.onnx', '')}}, voice: {auto_tts: true, play_command: PLAYER}};
  const chat = await openChat(['Hello.'], {box, config, cols: 250});
  chat.send('Hi');
  await chat.waitFor('Go ahead?');
  chat.type(ESC);
  await chat.waitFor('Replies are not spoken');
});
