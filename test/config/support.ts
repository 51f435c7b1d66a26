import {join} from 'node:path';
import {locateProfile} from '../../src/config/location.ts';
import {openProfile} from '../../src/config/profile.ts';
import {sandbox} from '../support/sandbox.ts';

/** A sandbox with the given files, in which profiles can be opened without the binary. */
export function homeWith({config, dotenv, project} = {}) {
  const box = sandbox();
  const configPath = join(box.home, 'config.yaml');
  const envPath = join(box.home, '.env');
  if (config !== undefined) box.write(configPath, config);
  if (dotenv !== undefined) box.write(envPath, dotenv);
  if (project !== undefined) box.write('.env', project);
  const open = (shell = {}, {name, cwd = box.work, trustsProjects = true} = {}) => {
    const env = {HOME: box.folder, ...shell};
    return openProfile({location: locateProfile({name, env}), env, cwd, trustsProjects});
  };
  return {...box, configPath, envPath, open};
}

const utf16 = (text) => Buffer.from(text, 'utf16le');

export const SAVED_AS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with BOM and CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'CR line ends': (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'UTF-16LE with BOM': (text) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'UTF-16LE': utf16,
  'UTF-16BE with BOM': (text) => utf16(`\ufeff${text}`).swap16(),
  'Windows-1252': (text) => Buffer.from(text, 'latin1'),
};
