import {execFileSync} from 'node:child_process';
import {existsSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {SCRATCH} from '../folders.ts';

/** What a program printed. If it fails, the error holds its stderr. */
export function output(program: string, args: string[], options: {cwd?: string; env?: NodeJS.ProcessEnv} = {}): string {
  return execFileSync(program, args, {...options, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe']}).trim();
}

/** In bytes. Hard links count once. */
export const diskUsage = (folder: string) => Number.parseInt(output('du', ['-sk', folder]), 10) * 1024;

/** The size is written last, so an install that was cut short is made afresh. */
export function installOnce(folder: string, install: () => number): number {
  const record = join(folder, 'installed-bytes');
  if (!existsSync(record)) {
    console.error(`Installing into ${folder}`);
    rmSync(folder, {recursive: true, force: true});
    mkdirSync(folder, {recursive: true});
    writeFileSync(record, String(install()));
  }
  return Number(readFileSync(record, 'utf8'));
}

export function npmInstall(folder: string, spec: string, ...flags: string[]): number {
  // With this Node's own headers, node-gyp needs no download.
  const prefix = dirname(dirname(process.execPath));
  const headers = existsSync(join(prefix, 'include', 'node', 'node.h')) ? {npm_config_nodedir: prefix} : {};
  output('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', ...flags, spec], {
    cwd: folder,
    env: {...process.env, ...headers},
  });
  return diskUsage(join(folder, 'node_modules'));
}

/** A peer from npm. Install scripts are off, since they would run the peer while the network is in reach. */
export function fromNpm(id: string, name: string, version: string) {
  const folder = join(SCRATCH, `${id}-${version}`);
  return {
    modules: join(folder, 'node_modules'),
    release: {
      id,
      version,
      install: () => installOnce(folder, () => npmInstall(folder, `${name}@${version}`, '--ignore-scripts')),
    },
  };
}
