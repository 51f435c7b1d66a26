// `hermes/testing` as a plugin's `.hermes-kit` has it. That folder holds no agent, so this finds the installed one.
import {existsSync, readFileSync, realpathSync} from 'node:fs';
import {createRequire} from 'node:module';
import {delimiter, dirname, join} from 'node:path';
import type {TestHermes, TestOptions} from './testing.ts';

/** The Hermes that made this folder, and then each one on PATH. */
function installations(): string[] {
  const origin = join(__dirname, 'origin');
  const programs = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'hermes'));
  return [
    ...(existsSync(origin) ? [readFileSync(origin, 'utf8')] : []),
    ...programs.filter((program) => existsSync(program)).map((program) => dirname(dirname(realpathSync(program)))),
  ];
}

export async function testHermes(options?: TestOptions): Promise<TestHermes> {
  const entry = installations()
    .map((root) => join(root, 'dist', 'testing.cjs'))
    .find((path) => existsSync(path));
  if (!entry) throw new Error('hermes/testing needs Hermes. Install it, or run `hermes plugins link .` here.');
  return createRequire(entry)(entry).testHermes(options);
}
