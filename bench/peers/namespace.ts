import {spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import {networkInterfaces} from 'node:os';
import {join} from 'node:path';
import {ROOT} from '../folders.ts';

const MARK = 'HERMES_BENCH_ISOLATED';

/** Whether this process was started by `rerunIsolated`, and indeed has nothing but loopback. */
export function isIsolated(): boolean {
  const addresses = Object.values(networkInterfaces()).flat();
  return process.env[MARK] === '1' && addresses.every((address) => address?.internal);
}

function unshareArguments(): string[] {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  return ['--net', ...asRoot, 'sh', '-c', 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', 'sh'];
}

/** Ends the program with status 2 where no namespace can be made. */
export function requireNamespaces(): void {
  const {status, error, stderr} = spawnSync('unshare', [...unshareArguments(), 'true'], {encoding: 'utf8'});
  if (status === 0 && !process.env[MARK]) return;
  const cause = status === 0 ? `${MARK} is set outside one` : (error?.message ?? stderr.trim());
  console.error(
    `Peers contact their makers, so they run only in a network namespace, and none could be made: ${cause}\n` +
      'This takes Linux with `unshare` and `ip`, and either root or unprivileged user namespaces.',
  );
  process.exit(2);
}

/**
 * Runs a TypeScript program of this repository again, with the same arguments, where there is only loopback.
 * Servers outside cannot be reached from there, not even on 127.0.0.1. Returns the exit status.
 */
export async function rerunIsolated(entry: string, env: Record<string, string> = {}): Promise<number> {
  requireNamespaces();
  const program = [process.execPath, join(ROOT, 'scripts', 'run-ts.mjs'), entry, ...process.argv.slice(2)];
  const child = spawn('unshare', [...unshareArguments(), ...program], {
    stdio: 'inherit',
    env: {...process.env, ...env, [MARK]: '1'},
  });
  const [status] = await once(child, 'exit');
  return status ?? 1;
}
