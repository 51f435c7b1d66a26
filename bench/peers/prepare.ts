import {delimiter, dirname} from 'node:path';
import {rgPath} from '@vscode/ripgrep';
import type {Contender, Setup} from './contender.ts';
import {hermes} from './hermes.ts';
import {isIsolated} from './namespace.ts';

/** Configures a contender in its own home, and returns the whole environment to run it with. */
export function prepare(contender: Contender, setup: Setup): Record<string, string> {
  if (contender !== hermes && !isIsolated()) throw new Error(`${contender.name} may only run in a network namespace.`);
  // Peers download ripgrep when it is not on the PATH.
  const PATH = [process.env.PATH, dirname(rgPath)].join(delimiter);
  // Nothing else is passed on: no real key, and no NODE_EXTRA_CA_CERTS, which would slow the baseline.
  return {PATH, HOME: setup.home, PWD: setup.cwd, LANG: 'C.UTF-8', ...contender.agent?.configure(setup)};
}
