import {cpSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import type {Entry} from '../../src/protocol/sessions.ts';
import {openSessionStore} from '../../src/store/session-store.ts';
import type {Answer} from '../../test/support/wire.ts';
import {ANSWER, type Bench, PROMPT, type User} from '../bench.ts';
import {HERMES, put} from '../folders.ts';
import {check, OURS_ALONE, type Row, type Suite, unable} from '../measure.ts';
import {tail} from '../processes.ts';

const FACTOR = 10;
const LINE = 'The quick brown fox jumps over the lazy dog, again and again.\n';
const REPORT_MEMORY = "process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))";

/** One run at some size. */
interface Job {
  prepare?(user: User): unknown;
  args?: string[];
  /** What the model asks for before it answers. */
  calls?: Answer['calls'];
  /** Text in the output, in a tool's result or in a request, which shows that the work was done. */
  proof: string;
}

/** Four messages: a prompt, a call, its result and an answer. */
function turn(n: number): Entry[] {
  const text = `Task-${n}. ${LINE}`;
  const call = {id: `call_${n}`, name: 'terminal', arguments: JSON.stringify({command: `cat notes-${n}.txt`})};
  return [
    {kind: 'prompt', text},
    {kind: 'message', message: {role: 'user', content: text}},
    {kind: 'message', message: {role: 'assistant', content: '', toolCalls: [call]}},
    {kind: 'tool_started', toolCallId: call.id},
    {kind: 'message', message: {role: 'tool', toolCallId: call.id, toolName: call.name, content: LINE.repeat(16)}},
    {kind: 'message', message: {role: 'assistant', content: LINE.repeat(4)}},
  ];
}

/** Gives a user saved sessions. Each size is written once and then copied, since some work changes it. */
function sessionSeeder(bench: Bench) {
  const originals = new Map<string, string>();
  return (sessions: number, turns: number) =>
    async ({home, cwd}: User) => {
      const key = `${sessions} ${turns}`;
      const original = originals.get(key) ?? join((await bench.user()).home, 'seed');
      if (!originals.has(key)) {
        const store = await openSessionStore({home: original, get: () => 'wal' as never});
        for (let session = 0; session < sessions; session++) {
          const log = await store.create({source: 'cli', cwd, provider: 'custom', model: 'bench-model'});
          await log.append(Array.from({length: turns}, (_, n) => turn(session + n + 1)).flat());
          await log.release();
        }
        await store.close();
        originals.set(key, original);
      }
      cpSync(original, join(home, '.hermes'), {recursive: true});
    };
}

/** CPU time includes the programs that Hermes runs; memory is that of Hermes alone. */
async function measure(bench: Bench, {prepare, args = ['-z', PROMPT], calls, proof}: Job) {
  const user = await bench.user(({toolResults}) => (calls && toolResults.length === 0 ? {calls} : ANSWER), {
    config: {compression: {enabled: false}},
  });
  await prepare?.(user);
  const preload = join(user.home, 'peak.cjs');
  put(preload, REPORT_MEMORY);
  const [node, bin] = HERMES;
  const timed = ['-c', 'TIMEFORMAT="cpu %U %S"; time "$@"', 'bash', node, '--require', preload, bin, ...args];
  const {stdout, stderr} = await user.exec('bash', ...timed);
  const last = user.server.requests.splice(0).at(-1);
  const seen = calls ? (last?.toolResults.join('\n') ?? '') : stdout + (last?.raw ?? '');
  check(seen.includes(proof), `did not give "${proof}": ${tail(seen)}`);
  for (const folder of [user.cwd, user.home]) rmSync(folder, {recursive: true});

  const [, peak, own, system] = /peak (\d+)\s+cpu (\S+) (\S+)\s*$/.exec(stderr) ?? [];
  check(peak, `reported no figures: ${tail(stderr)}`);
  return {seconds: Number(own) + Number(system), mebibytes: Number(peak) / 1024};
}

/** The greater growth, of CPU time or of peak memory, from the usual size to ten times that. */
function growth(bench: Bench, work: string, usual: number, jobAt: (size: number) => Job): Row {
  const row: Row = {
    work: `Tenfold growth: ${work}`,
    unit: '%',
    target: 100 * FACTOR,
    maxSamples: 1,
    isWarm: true,
    async sample() {
      // The first run fills the code cache, whose cost would flatter the ratio.
      await measure(bench, jobAt(usual));
      const [small, large] = [await measure(bench, jobAt(usual)), await measure(bench, jobAt(usual * FACTOR))];
      const figures = [small, large].map(
        ({seconds, mebibytes}) => `${seconds.toFixed(2)} s, ${mebibytes.toFixed(0)} MiB`,
      );
      row.note = `${work}: ${figures.join(' → ')}`;
      return 100 * Math.max(large.seconds / small.seconds, large.mebibytes / small.mebibytes);
    },
  };
  return row;
}

export const scale: Suite = async (bench) => {
  if (!bench.isOurs) unable(OURS_ALONE);
  const seed = sessionSeeder(bench);
  const path = 'large.log';
  const resume = ['-c', '--in', '.', '-z', PROMPT];
  const ofSessions = (work: string, args: string[], proofAt: (size: number) => string) =>
    growth(bench, `10,000 sessions, ${work}`, 1000, (size) => ({prepare: seed(size, 1), args, proof: proofAt(size)}));
  const ofMessages = (work: string, args: string[]) =>
    growth(bench, `5,000 messages, ${work}`, 500, (size) => ({
      prepare: seed(1, size / 4),
      args,
      proof: `Task-${size / 4}.`,
    }));
  const ofOutput = (work: string, source: string) =>
    growth(bench, `1 GB of output, ${work}`, 1e8, (size) => ({
      calls: [{name: 'terminal', args: {command: `${source} | head -c ${size}; echo Finished`}}],
      proof: 'Finished',
    }));
  const ofFile = (work: string, usual: number, jobAt: (lines: number) => Job) =>
    growth(bench, work, usual, (size) => {
      const lines = Math.floor(size / LINE.length);
      return {...jobAt(lines), prepare: ({cwd}) => put(join(cwd, path), `${LINE.repeat(lines)}Needle\n`)};
    });
  const calling = (name: string, args: object, proof: string): Job => ({calls: [{name, args: {path, ...args}}], proof});
  const patching = (old_string: string, proof: string) => calling('patch', {old_string, new_string: 'Thread'}, proof);
  const last = (size: number) => `Task-${size}.`;

  return [
    ofSessions('list all', ['sessions', 'list', '--limit', '1000000'], () => 'Task-1.'),
    ofSessions('first search', ['sessions', 'search', 'lazy task'], last),
    ofSessions('resume', resume, last),
    ofSessions('export', ['sessions', 'export', '-'], last),
    ofSessions(
      'prune',
      ['sessions', 'prune', '--older-than', '0', '--yes'],
      (size) => `Deleted ${size.toLocaleString('en-US')}`,
    ),
    ofMessages('resume and a turn', resume),
    ofMessages('export', ['sessions', 'export', '-', '--format', 'markdown']),
    ofMessages('show', ['sessions', 'show', 'latest']),
    ofOutput('in lines', 'yes line'),
    ofOutput('in one line', "tr '\\0' a </dev/zero"),
    ofFile('100 MB file, read its end', 1e7, (lines) => calling('read_file', {offset: lines}, 'Needle')),
    ofFile('100 MB file, search', 1e7, () => calling('search_files', {pattern: 'Needle'}, 'Needle')),
    ofFile('100 MB file, checkpoint and an edit beside it', 1e7, () => ({
      ...calling('write_file', {path: 'notes.txt', content: LINE}, 'Created'),
      args: ['-z', PROMPT, '--checkpoints'],
    })),
    // A larger file is refused unread.
    ofFile('20 MB file, patch', 1.99e6, () => patching('Needle', 'Patched')),
    ofFile('20 MB file, patch that does not match', 1.99e6, () => patching('Noodle', 'is not in the file')),
  ];
};
