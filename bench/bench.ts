import {mkdtempSync, realpathSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {type RecordedRequest, type Reply, startModelServer} from '../test/support/model-server.ts';
import {newHome, put} from './folders.ts';
import {check, LACKING, unable} from './measure.ts';
import {type Agent, type Contender, MODEL, type Setup} from './peers/contender.ts';
import {hermes, prepare} from './peers/index.ts';
import {type Command, start, tail} from './processes.ts';

export const PROMPT = 'Say hello';
export const ANSWER = 'Greetings.';

type Responder = (request: RecordedRequest) => string | Reply | Promise<Reply>;
export type User = Awaited<ReturnType<Bench['user']>>;

/** Peers also probe the server and ask it for titles. Only the turns of the conversation offer tools. */
const isTurn = ({body}: RecordedRequest) => body.tools?.length > 0;

function answerAside({body}: RecordedRequest): Reply {
  if (!body.messages && !body.input) return {status: 404};
  if (body.stream) return {text: PROMPT};
  return {status: 200, body: {choices: [{message: {role: 'assistant', content: PROMPT}, finish_reason: 'stop'}]}};
}

/** Makes homes and model servers for one contender, and removes them afterwards. */
export class Bench {
  readonly contender: Contender;
  /** Its size in bytes, or why it could not be installed. */
  readonly #install: number | string;
  readonly #cleanUps: (() => unknown)[] = [];

  constructor(contender: Contender, install: number | string = 'was not installed') {
    this.contender = contender;
    this.#install = install;
  }

  /** Throws if the install failed. */
  installedBytes(): number {
    if (typeof this.#install === 'string') throw new Error(this.#install);
    return this.#install;
  }

  get isOurs(): boolean {
    return this.contender === hermes;
  }

  get agent(): Agent {
    return this.contender.agent ?? unable(LACKING);
  }

  /** A new user in a git repository of one file, whose model is a scripted loopback server. */
  async user(respond: Responder = () => ANSWER, settings: Pick<Setup, 'config' | 'mcpServer'> = {}) {
    if (!this.isOurs) this.installedBytes();
    const home = newHome();
    const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'hermes-bench-')));
    const server = await startModelServer((request) => (isTurn(request) ? respond(request) : answerAside(request)), {
      strict: this.isOurs,
    });
    this.#cleanUps.push(server.close, ...[home, cwd].map((path) => () => rmSync(path, {recursive: true, force: true})));
    const model = {url: server.url, name: MODEL, contextLength: 200_000};
    const env = prepare(this.contender, {home, cwd, model, ...settings});
    const exec = (...command: Command) => start(command, {cwd, env}).ended;
    const run = (...args: string[]) => exec(...this.contender.command, ...args);

    async function commit(): Promise<void> {
      await exec('git', 'add', '--all');
      const author = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com'];
      await exec('git', ...author, '-c', 'gc.auto=0', 'commit', '--quiet', '--message', 'Add files');
    }
    put(join(cwd, 'README.md'), '# Demo\n');
    await exec('git', 'init', '--quiet');
    await commit();

    /** The wall time of a command, which must print what is expected. */
    async function time(args: string[], expected: string): Promise<number> {
      const {ms, stdout, stderr} = await run(...args);
      // pi prints its version on stderr.
      check((stdout || stderr).includes(expected), `did not print "${expected}": ${tail(stdout)}`);
      return ms;
    }

    /** Has one prompt answered, and returns the time with the requests that it took. */
    const ask = async (prompt = PROMPT, flags: string[] = []) => {
      const ms = await time([...this.agent.oneShot(prompt, {isHarmless: true}), ...flags], ANSWER);
      const turns = server.requests.splice(0).filter(isTurn);
      const request = turns[0]?.raw ?? '';
      check(request.includes(prompt), 'the prompt did not reach the model');
      return {ms, turns, request};
    };
    return {server, home, cwd, env, exec, run, commit, time, ask};
  }

  /** Removes the folders at once, so that it also serves a process that is exiting. */
  close(): void {
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
  }
}
