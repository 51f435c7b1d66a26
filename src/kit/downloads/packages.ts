import {existsSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import {basename, dirname, join} from 'node:path';
import {errorCode, HermesError} from '../../protocol/errors.ts';
import {runProcess} from '../process.ts';
import type {Profile} from '../profile.ts';
import {type Download, downloadsFolder} from './download.ts';

export interface PackageSet {
  /** Exact versions by name. */
  packages: Record<string, string>;
  /** Roughly what they take on disk, for the user's consent. */
  bytes: number;
  /** Leaves out optional dependencies, such as builds for other hardware. Name the wanted ones in `packages`. */
  omitOptional?: boolean;
}

export interface InstalledPackages extends Download {
  /** Imports a package, or a path in one. A CommonJS package's exports are under `default`. */
  import<T>(specifier: string): Promise<T>;
}

/** Node resolves an `import()` from the file that holds it, and the bundle's own cannot be used at all. */
const IMPORTER = 'import.cjs';

/** npm packages in a folder of their own. Their install scripts never run. */
export function npmPackages(profile: Profile, set: PackageSet): InstalledPackages {
  const names = Object.entries(set.packages).map(([name, version]) => `${name}@${version}`);
  const folder = `${names.join('+').replace(/[^\w@.+-]/g, '_')}-${process.platform}-${process.arch}`;
  const path = join(downloadsFolder(profile), 'packages', folder);
  return {
    label: `${names[0]} from npm`,
    path,
    bytes: set.bytes,
    isPresent: () => existsSync(join(path, IMPORTER)),
    size: async () => set.bytes,
    fetch: ({signal}) => install(profile, set, path, signal),
    import: (specifier) => importFrom(path, specifier),
  };
}

/** Imports from the packages at `path`, for a process that was handed that folder and has no profile. */
export async function importFrom<T>(path: string, specifier: string): Promise<T> {
  return createRequire(join(path, IMPORTER))(`./${IMPORTER}`)(specifier);
}

async function install(profile: Profile, set: PackageSet, path: string, signal: AbortSignal): Promise<void> {
  const prefix = `${basename(path)}.part-`;
  for (const name of readdirSync(dirname(path)).filter((name) => name.startsWith(prefix))) {
    rmSync(join(dirname(path), name), {recursive: true, force: true, maxRetries: 3});
  }
  // A new name each time, since the npm of a killed Hermes may still be writing to the last one.
  const draft = mkdtempSync(join(dirname(path), prefix));
  try {
    writeFileSync(join(draft, 'package.json'), JSON.stringify({private: true, dependencies: set.packages}));
    await runNpm(profile, set, draft, signal);
    writeFileSync(join(draft, IMPORTER), 'module.exports = (specifier) => import(specifier);\n');
    rmSync(path, {recursive: true, force: true});
    renameSync(draft, path);
  } finally {
    rmSync(draft, {recursive: true, force: true});
  }
}

async function runNpm(profile: Profile, set: PackageSet, cwd: string, signal: AbortSignal): Promise<void> {
  const flags = ['--global=false', '--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier'];
  const args = ['install', '--prefix', cwd, '--loglevel=error', ...flags];
  if (set.omitOptional) args.push('--omit=optional');
  // `npm start` exports this project's own settings, which are not meant for another folder.
  const env = Object.entries(profile.childEnv([])).filter(([name]) => !/^npm_config_allow.scripts$/i.test(name));
  const names = Object.keys(set.packages).join(' and ');
  const {exitCode, stdout} = await runProcess('npm', args, {
    cwd,
    env: Object.fromEntries(env),
    signal,
    mergeOutput: true,
  }).catch((cause) => {
    if (errorCode(cause) !== 'cannot_start') throw cause;
    const suggestion = 'Install npm, which comes with Node, and put it on the PATH.';
    throw new HermesError('install_failed', `Installing ${names} needs npm. ${cause.message}`, {suggestion, cause});
  });
  signal.throwIfAborted();
  if (exitCode === 0) return;
  const reason = stdout.head.trim().split('\n').slice(0, 6).join('\n');
  throw new HermesError('install_failed', `npm could not install ${names}:\n${reason}`, {
    suggestion: "Check the network and npm's registry setting, then run the command again.",
  });
}
