import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {copyFileSync, existsSync, mkdirSync, readFileSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {text} from 'node:stream/consumers';
import {type Contender, hermes, prepare} from '../bench/peers/index.ts';
import {canConfine, confined} from './confine.ts';
import {type Cost, MOST_STEPS, startMeter, type Upstream} from './meter.ts';
import type {Place} from './task.ts';

export interface Attempt extends Cost {
  answer: string;
  /** What helps to see why it failed. */
  log: object;
}

export type Runner = (prompt: string, place: Place) => Promise<Attempt>;

/** Long enough for a slow CPU to read a long first request. */
const LONGEST_RUN_MS = 20 * 60_000;

/** A wrong key or address must not pass for a score of zero. */
const noModel = ({name}: Contender, output: string) => new Error(`${name} got no reply from the model.\n${output}`);

async function run([program, ...before]: Contender['command'], args: string[], cwd: string, env: NodeJS.ProcessEnv) {
  const child = spawn(program, [...before, ...args], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: LONGEST_RUN_MS,
  });
  const [answer, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return {answer, stderr, code};
}

/** Any agent, in an empty home, on a server that speaks the OpenAI formats. */
export function onServer(
  contender: Contender,
  upstream: Upstream,
  model: {name: string; contextLength: number},
): Runner {
  const isConfined = canConfine();
  if (!isConfined && contender !== hermes) throw new Error(`${contender.name} runs only under bubblewrap (bwrap).`);
  return async (prompt, place) => {
    const meter = await startMeter(upstream);
    const env = prepare(contender, {...place, model: {...model, url: meter.url}});
    const command = isConfined ? confined(contender.command, place.home) : contender.command;
    const args = isConfined ? (contender.agent?.oneShot(prompt) ?? []) : ['-z', prompt];
    const {answer, ...ending} = await run(command, args, place.cwd, env);
    const {cost, requests, hasAnswered} = await meter.close();
    if (!hasAnswered) throw noModel(contender, ending.stderr || answer);
    return {answer, ...cost, log: {...ending, lastRequest: requests.at(-1)}};
  };
}

/** Hermes with a copy of the settings and keys in `hermesHome`, which stays untouched, and with its downloads. */
export function asConfigured(hermesHome: string, flags: string[]): Runner {
  const isConfined = canConfine();
  return async (prompt, {home, cwd}) => {
    const copy = join(home, '.hermes');
    mkdirSync(copy);
    for (const name of ['config.yaml', '.env']) {
      if (existsSync(join(hermesHome, name))) copyFileSync(join(hermesHome, name), join(copy, name));
    }
    const downloads = join(hermesHome, 'downloads');
    if (existsSync(downloads)) symlinkSync(downloads, join(copy, 'downloads'));
    const usageFile = join(home, 'usage.json');
    const args = ['-z', prompt, '--verbose', '--max-turns', String(MOST_STEPS), '--usage-file', usageFile, ...flags];
    const env = {...process.env, HOME: home, HERMES_HOME: copy};
    const command = isConfined ? confined(hermes.command, home, [downloads]) : hermes.command;
    const {answer, ...log} = await run(command, args, cwd, env);
    const usage = existsSync(usageFile) && JSON.parse(readFileSync(usageFile, 'utf8'));
    if (!usage?.api_calls) throw noModel(hermes, log.stderr);
    return {answer, steps: usage.api_calls, inputTokens: usage.input_tokens, outputTokens: usage.output_tokens, log};
  };
}
