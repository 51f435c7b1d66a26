import {randomUUID} from 'node:crypto';
import {runProcess} from '../../../kit/process.ts';
import {findSystemProgram} from '../../../kit/programs.ts';
import {oneLine} from '../../../kit/text.ts';
import {terminalSettings} from '../settings.ts';
import {terminalState} from '../state.ts';
import {type Backend, type Machine, unavailable} from './backend.ts';

/** One container for each working folder, which it sees at the same path. */
export async function dockerBackend(machine: Machine, root: string): Promise<Backend> {
  const env = machine.childEnv();
  const file = findSystemProgram('docker', env.PATH);
  if (!file) throw unavailable('docker', 'docker is not installed', 'Install Docker, or choose the sandbox back end.');
  const image = machine.profile.get(terminalSettings.dockerImage);

  const container = await (await terminalState(machine)).shared(`docker ${image} ${root}`, async (signal) => {
    const name = `hermes-${randomUUID().slice(0, 12)}`;
    const mount = `type=bind,${['source', 'target'].map((key) => `"${key}=${root.replaceAll('"', '""')}"`).join(',')}`;
    // As the user, so that new files in the folder are theirs.
    const user =
      process.platform === 'linux'
        ? ['--user', `${process.getuid?.()}:${process.getgid?.()}`, '--env', 'HOME=/tmp']
        : [];
    const flags = [
      '--rm',
      '--interactive',
      '--init',
      '--name',
      name,
      '--security-opt',
      'no-new-privileges',
      '--mount',
      mount,
      ...user,
    ];
    let onReady = () => {};
    const ready = new Promise<undefined>((resolve) => {
      onReady = () => resolve(undefined);
    });
    // It lives as long as its stdin is open, so it goes when Hermes does, however that happens.
    const args = [
      'run',
      ...flags,
      ...machine.profile.get(terminalSettings.dockerArgs),
      '--entrypoint',
      'sh',
      image,
      '-c',
      'echo ready; exec cat',
    ];
    const ended = runProcess(file, args, {cwd: '/', env, signal, keepStdinOpen: true, onStdout: () => onReady()});
    const failure = await Promise.race([ready, ended]);
    if (failure)
      throw unavailable(
        'docker',
        `the container did not start: ${oneLine(failure.stderr.head, 300)}`,
        'Check that Docker is running, and terminal.docker_image.',
      );
    return {value: name, ended};
  });
  return {
    kind: 'remote',
    name: `docker ${image}`,
    connect: (script) => ({file, args: ['exec', '--interactive', container, 'sh', '-c', script], cwd: '/', env}),
  };
}
