import {existsSync, statSync} from 'node:fs';
import {runProcess} from '../../../kit/process.ts';
import type {Environment} from '../../../kit/profile.ts';
import {findSystemProgram} from '../../../kit/programs.ts';
import {oneLine} from '../../../kit/text.ts';
import type {Launch} from '../backends/backend.ts';
import {attempt} from './look.ts';
import type {Rule} from './rules.ts';
import type {StandIn} from './ssh-config.ts';

export interface Walls {
  rules: readonly Rule[];
  standIns?: readonly StandIn[];
  /** Also keeps a command from other processes, devices and the desktop. */
  isStrict: boolean;
  hasNetwork: boolean;
}

export interface JailProblem {
  /** A clause, such as "bwrap is not installed". */
  reason: string;
  remedy: string;
}

/** With these, root could take the mounts away, or reach around them. It keeps the rest, such as owning any file. */
const ESCAPING_CAPABILITIES = ['CAP_SYS_ADMIN', 'CAP_SYS_PTRACE', 'CAP_DAC_READ_SEARCH'];

const USER_NAMESPACE_REMEDY = [
  'Bubblewrap needs user namespaces, which containers often forbid, and which Ubuntu 24.04 restricts through AppArmor.',
  'On Ubuntu, the bwrap-userns-restrict profile lifts that restriction for bubblewrap alone:',
  '  sudo apt install apparmor-profiles',
  '  sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/',
  '  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict',
].join('\n');

const isMac = () => process.platform === 'darwin';

function bubblewrap({rules, standIns = [], isStrict, hasNetwork}: Walls, cwd: string): string[] {
  const mounts = rules.flatMap(({path, access}) => {
    const stats = attempt(() => statSync(path, {throwIfNoEntry: false}));
    if (!stats) return [];
    if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
    // In a writable empty folder, a write would seem to work and then be lost.
    return stats.isDirectory() ? ['--tmpfs', path, '--remount-ro', path] : ['--ro-bind', '/dev/null', path];
  });
  const dropped = isStrict ? ['ALL'] : process.getuid?.() === 0 ? ESCAPING_CAPABILITIES : [];
  // Without a process namespace, a server outlives the command that started it, and a later command can end it.
  const system = isStrict
    ? ['--dev', '/dev', '--proc', '/proc', '--unshare-pid', '--unshare-ipc', '--die-with-parent']
    : ['--dev-bind', '/dev', '/dev', '--bind', '/proc', '/proc'];
  return [
    ...['--ro-bind', '/', '/'],
    // A project that is the whole disk must not cover the devices.
    ...(rules[0]?.path === '/' ? mounts.splice(0, 3) : []),
    ...system,
    ...mounts,
    ...standIns.flatMap(({path, copy}) => (existsSync(path) ? ['--ro-bind-try', copy, path] : [])),
    ...dropped.flatMap((name) => ['--cap-drop', name]),
    ...(hasNetwork ? [] : ['--unshare-net']),
    ...['--chdir', cwd, '--'],
  ];
}

function seatbelt({rules, isStrict, hasNetwork}: Walls): string[] {
  const verdicts = {write: 'allow file-write*', read: 'deny file-write*', none: 'deny file-read* file-write*'};
  const policy = [
    '(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))',
    // Seatbelt refuses to start a setuid program, which ps is.
    isStrict ? '(deny appleevent-send) (deny lsopen)' : '(allow process-exec (with no-sandbox) (literal "/bin/ps"))',
    hasNetwork ? '' : '(deny network*)',
    ...rules.map(({access}, index) => `(${verdicts[access]} (subpath (param "PATH${index}")))`),
  ];
  return [...rules.flatMap(({path}, index) => ['-D', `PATH${index}=${path}`]), '-p', policy.join('\n')];
}

/** The same program, started by `jailer` between the walls. */
export function jailed(jailer: string, walls: Walls, launch: Launch): Launch {
  const options = isMac() ? seatbelt(walls) : bubblewrap(walls, launch.cwd);
  return {...launch, file: jailer, args: [...options, launch.file, ...launch.args]};
}

// Whether a jailer works is a fact about the machine, whichever profile asks.
const trials = new Map<string, Promise<string | JailProblem>>();

async function tryJailer(kind: Omit<Walls, 'rules'>, path: string | undefined): Promise<string | JailProblem> {
  const program = isMac() ? 'sandbox-exec' : 'bwrap';
  const jailer = findSystemProgram(program, path);
  if (!jailer) {
    return {reason: `${program} is not installed`, remedy: 'Install bubblewrap, as with: sudo apt install bubblewrap'};
  }
  const nothing = {file: '/bin/sh', args: ['-c', ':'], cwd: '/', env: {}};
  const {file, args, cwd, env} = jailed(jailer, {...kind, rules: []}, nothing);
  const {exitCode, stdout} = await runProcess(file, args, {cwd, env, mergeOutput: true});
  if (exitCode === 0) return jailer;
  return {
    reason: `${program} does not work here (${oneLine(stdout.head, 300) || `exit code ${exitCode}`})`,
    remedy: isMac() ? 'Start Hermes outside any other sandbox, since Seatbelt does not nest.' : USER_NAMESPACE_REMEDY,
  };
}

/** The path of bubblewrap or of Seatbelt's program, once it has been seen to work; otherwise why it does not. */
export function findJailer(kind: Omit<Walls, 'rules'>, {PATH}: Environment): Promise<string | JailProblem> {
  const key = `${kind.isStrict} ${kind.hasNetwork} ${PATH}`;
  const trial = trials.get(key) ?? tryJailer(kind, PATH);
  trials.set(key, trial);
  trial.catch(() => trials.delete(key));
  return trial;
}
