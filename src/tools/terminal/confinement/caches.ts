import {existsSync, mkdirSync} from 'node:fs';
import {delimiter, isAbsolute, join} from 'node:path';
import {expandHome, readTextIfExists} from '../../../kit/files.ts';
import type {Environment} from '../../../kit/profile.ts';
import {findSystemProgram} from '../../../kit/programs.ts';
import {attempt} from './look.ts';

interface Cache {
  /** The usual place, from the user's home. */
  path: string;
  /** The variable that moves it. */
  variable?: string;
  /** Where this program is installed, a missing cache is made for it, since a confined command could not make it. */
  program?: string;
  /** What lies in the same folder, but is run or obeyed later. */
  except?: string[];
}

const CACHES: Cache[] = [
  {path: '.cache', variable: 'XDG_CACHE_HOME', program: 'sh', except: ['hermes']},
  {path: 'Library/Caches'},
  {path: 'Library/Developer/Xcode/DerivedData'},
  {path: '.npm', variable: 'npm_config_cache', program: 'npm'},
  {path: '.node-gyp'},
  {path: '.yarn/berry', variable: 'YARN_GLOBAL_FOLDER', program: 'yarn'},
  {path: '.local/share/pnpm/store', program: 'pnpm'},
  {path: 'Library/pnpm/store'},
  {path: '.bun/install/cache', variable: 'BUN_INSTALL_CACHE_DIR', program: 'bun'},
  {path: '.local/share/uv/python', variable: 'UV_PYTHON_INSTALL_DIR', program: 'uv'},
  {path: '.local/share/virtualenvs', variable: 'WORKON_HOME', program: 'pipenv'},
  {path: '.conda/pkgs'},
  {path: '.cargo', variable: 'CARGO_HOME', program: 'cargo', except: ['bin', 'env', 'config', 'config.toml']},
  {path: '.m2/repository', program: 'mvn'},
  {path: '.m2/wrapper', program: 'mvn'},
  {
    path: '.gradle',
    variable: 'GRADLE_USER_HOME',
    program: 'gradle',
    except: ['init.d', 'init.gradle', 'gradle.properties'],
  },
  {path: '.ivy2'},
  {path: '.sbt/boot'},
  {path: '.nuget/packages', variable: 'NUGET_PACKAGES', program: 'dotnet'},
  {path: '.local/share/NuGet', program: 'dotnet'},
  {path: '.bundle/cache', program: 'bundle'},
  {path: '.composer/cache', variable: 'COMPOSER_CACHE_DIR'},
  {path: '.pub-cache', variable: 'PUB_CACHE', program: 'dart', except: ['bin']},
  {path: '.hex', variable: 'HEX_HOME', program: 'mix'},
  {path: '.cabal/packages'},
  {path: '.ccache', variable: 'CCACHE_DIR'},
];

/** Variables that move a cache, or a build's output, out of one of the folders above. */
const VARIABLES = [
  'NPM_CONFIG_CACHE',
  'YARN_CACHE_FOLDER',
  'COREPACK_HOME',
  'DENO_DIR',
  'PLAYWRIGHT_BROWSERS_PATH',
  'PIP_CACHE_DIR',
  'UV_CACHE_DIR',
  'POETRY_CACHE_DIR',
  'HF_HOME',
  'CARGO_TARGET_DIR',
  'SCCACHE_DIR',
  'GOCACHE',
  'GOMODCACHE',
];

export interface Caches {
  folders: string[];
  /** What must stay read-only in them. */
  exceptions: string[];
}

/** The package managers' caches. Those that an installed program will want are made now. */
export function prepareCaches(userHome: string, project: string, env: Environment): Caches {
  const absolute = (path: string | undefined) => (path && isAbsolute(path) ? path : undefined);
  const npmrc = attempt(() => readTextIfExists(join(userHome, '.npmrc'))) ?? '';
  const configured = [...npmrc.matchAll(/^\s*(?:cache|store-dir)\s*=\s*"?([^"\n]+?)"?\s*$/gm)];
  const goPath = absolute(env.GOPATH?.split(delimiter)[0]) ?? join(userHome, 'go');
  const moved = [
    ...VARIABLES.map((name) => env[name]),
    ...configured.map(([, path = '']) => expandHome(path, userHome)),
  ];
  const caches = [
    ...CACHES.map((cache) => ({...cache, path: absolute(env[cache.variable ?? '']) ?? join(userHome, cache.path)})),
    {path: join(goPath, 'pkg'), program: 'go'},
    ...moved.flatMap((path) => absolute(path) ?? []).map((path) => ({path, program: 'sh'})),
  ] as Cache[];
  // A project may bring its own launcher, as `mvnw` and `gradlew` are.
  const isInstalled = (program: string) =>
    findSystemProgram(program, env.PATH) || existsSync(join(project, `${program}w`));
  for (const {path, program} of caches) {
    if (program && !existsSync(path) && isInstalled(program)) attempt(() => mkdirSync(path, {recursive: true}));
  }
  return {
    folders: caches.map(({path}) => path),
    exceptions: caches.flatMap(({path, except = []}) => except.map((name) => join(path, name))),
  };
}
