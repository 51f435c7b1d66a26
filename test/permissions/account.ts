import {Hearing} from '../../src/tools/permissions/policy.ts';
import {sandbox} from '../support/sandbox.ts';

/** A user's folders, and ways to ask the policy about them. Commands are only judged, never run. */
export function account() {
  const box = sandbox();
  box.write('src/main.ts', '');
  box.write('../outside/notes.txt', '');
  const defaults = {mode: 'default', deny: [], ask: [], allow: [], cwd: box.work, home: box.home, root: box.home};
  const call = (effects, rules = {}, tool = 'demo') =>
    new Hearing({tool, effects}, {...defaults, env: box.env, ...rules}).verdict();
  const command = (text, rules = {}) => call([{kind: 'command', command: text, cwd: rules.cwd ?? box.work}], rules);

  async function level(text) {
    const verdict = await command(text, {mode: 'read-only'});
    if (verdict.action === 'run') return 'read-only';
    return (await command(text)).action === 'run' ? 'ordinary' : 'dangerous';
  }

  /** The commands for which `actual` does not give `expected`, so that a failure lists them all. */
  async function exceptions(commands, expected, actual = level) {
    const results = await Promise.all(commands.map(async (text) => [text, await actual(text)]));
    return results.filter(([, result]) => result !== expected);
  }

  return {...box, outside: `${box.folder}/outside`, call, command, exceptions};
}

/** One command to a line, or several separated by ` ¦ `. `␤` is a line break. */
export const commands = (strings) =>
  strings.raw[0]
    .split(/\n| ¦ /)
    .map((line) => line.trim().replaceAll('␤', '\n').replaceAll('\\`', '`').replaceAll('\\${', '${'))
    .filter(Boolean);
