import type {Finding} from '../../../kit/contracts/doctor.ts';
import type {Machine} from '../backends/backend.ts';
import {backendName, confinesByDefault} from '../backends/index.ts';
import {terminalSettings} from '../settings.ts';
import {ORDINARY} from './index.ts';
import {findJailer} from './jail.ts';

/** For `hermes doctor`: whether commands are confined, and how to get that. It tries what a command would use. */
export async function diagnoseConfinement(machine: Pick<Machine, 'profile' | 'childEnv'>): Promise<Finding> {
  const name = backendName(machine);
  const isSandbox = name === 'sandbox';
  if (!isSandbox && !confinesByDefault(machine)) {
    return {
      status: 'skipped',
      message: `Commands are not confined on this machine, since terminal.backend is "${name}".`,
    };
  }
  const kind = isSandbox
    ? {isStrict: true, hasNetwork: machine.profile.get(terminalSettings.sandboxNetwork)}
    : ORDINARY;
  const jailer = await findJailer(kind, machine.childEnv());
  if (typeof jailer === 'string') {
    return {status: 'ok', message: `${isSandbox ? 'All' : 'Ordinary'} commands are confined by ${jailer}.`};
  }
  const consequence = isSandbox ? 'The sandbox cannot start' : 'Commands are not confined, only judged by their text';
  return {
    status: isSandbox ? 'failed' : 'warning',
    message: `${consequence}: ${jailer.reason}.`,
    remedy: jailer.remedy,
  };
}
