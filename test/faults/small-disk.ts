import {execFileSync, spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import {rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {expect, onTestFinished} from 'vitest';

const NAMESPACE = ['--map-root-user', '--mount'];
const MEGABYTES = 4;

export const canMount = spawnSync('unshare', [...NAMESPACE, 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;
if (!canMount && process.env.CI) throw new Error('CI must allow `unshare --map-root-user --mount`.');
if (!canMount) console.warn('Skipping the tests that need a disk of their own, since `unshare -rm` fails here.');

/** Moves the sandbox's home to a small file system, which only the commands that `run` and `start` begin can see. */
export async function smallDisk(box) {
  const script = `cd "$1" && mount -t tmpfs -o size=${MEGABYTES}m none "$1" && cp -a . "$1" && echo && read _`;
  const holder = spawn('unshare', [...NAMESPACE, 'sh', '-c', script, 'sh', box.home], {stdio: 'pipe'});
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  const under = ['nsenter', `--target=${holder.pid}`, '--user', '--mount', '--preserve-credentials', '--wd=.'];
  const home = join(`/proc/${holder.pid}/root`, box.home);
  // A backup leaves out a file with such a name.
  const filler = join(home, 'filler.pid');
  return {
    /** Where this process sees that home. */
    home,
    run: (args) => box.run(args, {under}),
    start: (args, options) => box.start(args, {...options, under}),
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(MEGABYTES * 2 ** 20))).toThrow('ENOSPC'),
    free: () => rmSync(filler),
    protect: () => execFileSync(under[0], [...under.slice(1), 'mount', '-o', 'remount,ro,bind', box.home]),
  };
}
