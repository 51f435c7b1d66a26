import {execFileSync} from 'node:child_process';
import {lstatSync, readdirSync, readFileSync, readlinkSync} from 'node:fs';
import {join} from 'node:path';
import {startRuntime} from '../../../test/support/runtime.ts';
import {sandbox} from '../../../test/support/sandbox.ts';
import checkpoints from '../src/register.ts';

/** Every path below `folder` but `.git`, with its mode and bytes. Names and contents are read as Latin-1. */
export function stateOf(folder, way = '') {
  const state = {};
  for (const name of readdirSync(Buffer.from(join(folder, way), 'latin1'), 'latin1')) {
    if (name === '.git') continue;
    const path = Buffer.from(join(folder, way, name), 'latin1');
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) state[join(way, name)] = `-> ${readlinkSync(path, 'latin1')}`;
    else if (stats.isFile()) state[join(way, name)] = `${mode} ${readFileSync(path, 'latin1')}`;
    else Object.assign(state, {[join(way, name)]: `${mode} folder`}, stateOf(folder, join(way, name)));
  }
  return state;
}

export const sizeOf = (folder) =>
  readdirSync(folder, {recursive: true}).reduce((sum, name) => sum + lstatSync(join(folder, name)).size, 0);

/** A working folder that `setup`, a shell script, has filled, and a session whose model makes the calls it is given. */
export async function project(setup = '', {config = {}, session = {}} = {}) {
  const box = sandbox();
  box.write('../.gitconfig', '[user]\nname = Ada\nemail = ada@example.com\n');
  const sh = (script) => execFileSync('bash', ['-ec', script], {cwd: box.work, env: box.env, stdio: 'pipe'}).toString();
  sh(setup);
  let waiting = [];
  const server = await box.model(() => (waiting.length > 0 ? {calls: [waiting.shift()]} : 'I changed nothing.'), {
    config,
  });
  const started = await startRuntime(box, {checkpoints});
  const chat = await started.session(session);

  /** Sets the model's next calls. A string is a command. */
  function plan(...calls) {
    waiting = calls.map((call) => (call.name ? call : {name: 'terminal', args: {command: call}}));
  }
  /** Runs one turn, and returns its notices by their codes. */
  async function turn(...calls) {
    plan(...calls);
    const first = started.events.length;
    await chat.submit('Go on');
    const notices = started.events.slice(first).filter(({type}) => type === 'notice');
    return Object.fromEntries(notices.map(({code, text}) => [code, text]));
  }
  /** A turn whose command does not tell which files it changes. */
  const blindTurn = (script) => turn(`node -e 'child_process.execSync(atob("${btoa(script)}"), {shell: "bash"})'`);
  const rollback = async (args) => (await chat.slash(`/rollback ${args}`)).text;
  const state = () => stateOf(box.work);
  return {...started, box, server, chat, sh, plan, turn, blindTurn, rollback, state};
}
