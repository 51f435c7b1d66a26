import {statSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {readTextIfExists, resolveLinks} from '../kit/files.ts';
import type {Environment, VariableSource} from '../kit/profile.ts';
import {parseEnv} from './dotenv.ts';
import {envPathOf} from './location.ts';

export interface Variable {
  value: string;
  source: VariableSource;
}

const MAX_PROJECT_ENV_BYTES = 256 * 1024;

/** Names that decide where a request goes, whom it trusts, or what code runs. */
const OFF_LIMITS = [
  /^(HERMES|TERMINAL|NODE|NPM_CONFIG|LD|DYLD|GIT|XDG|BASH|OPENSSL)_|^PYTHON/i,
  /(^|_)(URLS?|URI|BASEURL|HOSTS?|HOSTNAME|BASE|ENDPOINTS?|ADDR|ADDRESS|SERVER|DOMAIN|PORT|REGION)(_|$)/i,
  /PROXY|(^|_)(CA|CAFILE|CERTS?|SSL\w*|TLS)(_|$)/i,
  /PATH$|^(HOME|SHELL|ENV|ZDOTDIR|IFS|EDITOR|VISUAL|PAGER|BROWSER|TMPDIR|TMP|TEMP|COMSPEC)$/i,
];

export const projectMaySet = (name: string) => !OFF_LIMITS.some((pattern) => pattern.test(name));

/** A `.env` that belongs to another program, so that nothing about it is an error. */
export function readForeignEnv(path: string): Map<string, string> {
  try {
    const stats = statSync(path, {throwIfNoEntry: false});
    if (!stats?.isFile() || stats.size > MAX_PROJECT_ENV_BYTES) return new Map();
    // Without access to the shell's variables, it cannot pass one provider's key off as another's.
    return parseEnv(readTextIfExists(path) ?? '', path, () => undefined).values;
  } catch {
    return new Map();
  }
}

/** The `.env` of the folder in which Hermes was started. */
export function readProjectEnv(cwd: string, root: string): Map<string, string> {
  const path = envPathOf(cwd);
  const values = readForeignEnv(path);
  if (values.size === 0) return values;
  // Working in, or linking to, the home of another profile must not lend this one its keys.
  const realRoot = resolveLinks(root);
  const isHome = (folder: string) => folder === realRoot || dirname(folder) === join(realRoot, 'profiles');
  return isHome(resolveLinks(cwd)) || isHome(dirname(resolveLinks(path))) ? new Map() : values;
}

/** The three places that a variable can come from. */
export class Variables {
  readonly home: ReadonlyMap<string, string>;
  readonly shell: ReadonlyMap<string, string>;
  readonly project: ReadonlyMap<string, string>;
  /** The names that were looked for, and that only the project has while it is not trusted. */
  readonly withheld = new Set<string>();
  readonly #isProjectTrusted: boolean;

  constructor(
    home: ReadonlyMap<string, string>,
    shell: Environment,
    project: ReadonlyMap<string, string>,
    isProjectTrusted: boolean,
  ) {
    this.#isProjectTrusted = isProjectTrusted;
    this.home = home;
    this.shell = new Map(Object.entries(shell).filter((entry): entry is [string, string] => entry[1] !== undefined));
    this.project = project;
  }

  /** From the places that are the user's own. */
  lookUpOwn(name: string): Variable | undefined {
    const home = this.home.get(name);
    if (home) return {value: home, source: 'home .env'};
    const shell = this.shell.get(name);
    return shell ? {value: shell, source: 'environment'} : undefined;
  }

  lookUp(name: string): Variable | undefined {
    const own = this.lookUpOwn(name);
    if (own) return own;
    const project = this.project.get(name);
    if (!project || !projectMaySet(name)) return undefined;
    if (this.#isProjectTrusted) return {value: project, source: 'project .env'};
    this.withheld.add(name);
    return undefined;
  }
}
