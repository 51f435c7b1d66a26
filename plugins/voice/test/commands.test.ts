import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {findProgram} from '../../../test/support/programs.ts';
import {sandbox} from '../../../test/support/sandbox.ts';
import {recordKeyOf} from '../src/record-key.ts';
import {microphone, openVoice, PLAYER, silence, speechServer, syllables, wav} from './support.ts';

const hasPrograms = findProgram('espeak-ng') && findProgram('ffmpeg');

test.skipIf(!hasPrograms)('speak writes a file with the system voice, which transcribe reads', async () => {
  const box = sandbox();
  const {config, requests} = await speechServer();
  box.configure({...config, tts: {provider: 'system'}});
  const {seconds, sentences} = await box.json(['voice', 'speak', '-', '-o', 'a.MP3'], {
    input: '\ufeff# Hi\r\n--help me.',
  });
  expect(sentences).toEqual(['Hi', '--help me.']);
  const {stdout} = await box.run(['voice', 'transcribe', 'a.MP3', '--language', 'en-GB']);
  expect(stdout).toBe('Hello there.\n');
  expect(requests[0].fields.language).toBe('en');
  expect(requests[0].audio.samples.length / 16_000).toBeCloseTo(seconds, 0);
  const input = readFileSync(join(box.work, 'a.MP3'));
  expect(await box.json(['voice', 'transcribe', '-'], {input})).toMatchObject({text: 'Hello there.'});
});

test('speak plays sentences in order, and silence is transcribed as nothing', async () => {
  const box = sandbox();
  box.configure({...(await speechServer()).config, voice: {play_command: `cat "{file}" | ${PLAYER}`}});
  await box.json(['voice', 'speak', 'One. Two. Three.']);
  expect(box.read('played')).toBe('One.\nTwo.\nThree.\n');
  expect(await box.run(['voice', 'transcribe', box.write('a.wav', wav(silence(3)))])).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('No speech'),
  });
});

test('test reports each part, and fails when one does', async () => {
  const box = sandbox();
  const {config} = await speechServer();
  box.configure({...config, voice: {play_command: PLAYER, record_command: microphone(box, syllables(2))}});
  const {code, stdout} = await box.run(['voice', 'test']);
  expect(stdout).toMatch(/✓ text to speech.*\n✗ speech to text: .* was heard as "".*\n✓ speaker.*\n✓ microphone/);
  expect(code).toBe(1);
});

test('providers says what each needs, and downloads nothing', async () => {
  const box = sandbox();
  const {providers} = await box.json(['voice', 'providers']);
  expect(providers.filter(({selected}) => selected)).toMatchObject([
    {direction: 'stt', name: 'local', status: 'needs download'},
    {direction: 'tts', name: 'local', status: 'needs download'},
  ]);
  expect(providers.find(({name}) => name === 'groq').detail).toContain('GROQ_API_KEY');
  expect(box.exists(join(box.home, 'downloads'))).toBe(false);
});

test('a local voice on disk still asks before the runtime is fetched, and a wrong model is named', async () => {
  const box = sandbox();
  box.write('v.onnx.json', '{}');
  const config = {tts: {piper: {voice: box.write('v.onnx', '')}}, stt: {local: {model: box.work}}};
  const {voice} = await openVoice(config, {box});
  await expect(voice.prepare('tts', {mayAsk: false})).rejects.toThrow(/needs a download.*\n.*onnxruntime-node[^\n]*$/);
  await expect(voice.prepare('stt')).rejects.toThrow(/stt.local.model needs the file .*config.json/);
});

test('the doctor checks the directions that are configured', async () => {
  const {api} = await openVoice({tts: {provider: 'minimax'}});
  const checks = [];
  await api.emit('doctor', {add: (check) => checks.push(check), addProgram() {}});
  expect(checks.map(({name}) => name)).toEqual(['confinement', 'text to speech']);
  expect(await checks[1].run()).toMatchObject({status: 'warning', message: expect.stringContaining('"minimax"')});
});

test('test goes through every check when there is no speech and no program to record with', async () => {
  const box = sandbox();
  box.configure({...(await speechServer()).config, tts: {provider: 'system'}});
  const {code, stdout} = await box.run(['voice', 'test', '--json'], {env: {PATH: box.work}});
  expect(JSON.parse(stdout).checks.slice(2)).toMatchObject([
    {name: 'speaker', code: 'not_checked'},
    {name: 'microphone', code: 'program_missing'},
  ]);
  expect(code).toBe(1);
});

test("Hermes Agent's default voice becomes the local one, and says so", async () => {
  const box = sandbox();
  box.write('v.onnx.json', '{}');
  box.configure({tts: {provider: 'edge', piper: {voice: box.write('v.onnx', '')}}});
  const {stderr} = await box.run(['voice', 'speak', 'Hi', '-o', 'a.wav']);
  expect(stderr).toMatch(/no edge voice, and uses the local one.*needs a download.*onnxruntime-node/s);
  expect((await box.run(['voice', 'speak', 'Hi', '-o', 'a.wav', '--provider', 'edge'])).stderr).toContain(
    'no provider',
  );
});

test.each([
  ['Ctrl-R', 'ctrl+r'],
  ['control + r', 'ctrl+r'],
  ['c-r', 'ctrl+r'],
  ['^R', 'ctrl+r'],
  ['Option+Space', 'alt+space'],
  ['F5', 'f5'],
  ['cmd+r', undefined],
  ['r', undefined],
  ['ctrl+c', undefined],
])('the record key %s is %s', async (record_key, key) => {
  const {api} = await openVoice({voice: {record_key}});
  expect(recordKeyOf(api.profile)).toEqual(key ? {key} : {key: 'ctrl+b', problem: expect.stringContaining(record_key)});
});
