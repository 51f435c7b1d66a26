import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {UsageError} from '../../protocol/errors.ts';
import {expandHome, readTextIfExists} from '../files.ts';
import type {Profile} from '../profile.ts';
import {type Download, downloadsFolder, type FetchOptions} from './download.ts';
import type {Source} from './source.ts';

/** The names in a path that must stay inside its folder. */
function namesIn(path: string): string[] {
  const names = path.split('/');
  if (names.every((name) => /^(?!\.\.?$)[^\\\0]+$/.test(name))) return names;
  throw new UsageError('invalid_download', `"${path}" is not a plain relative path.`);
}

export interface HubFile {
  /** `OWNER/NAME`. */
  repository: string;
  /** Its path in the repository. */
  file: string;
  /** A branch, tag or commit; `main` by default. */
  revision?: string | undefined;
  /** Roughly its size, for the question that comes before the hub is asked anything. */
  bytes?: number | undefined;
}

/** A file of a Hugging Face model. The files of one repository land beside each other. */
export function hubFile(profile: Profile, hub: HubFile): Download {
  const {repository, file, revision = 'main', bytes} = hub;
  const folder = revision === 'main' ? repository : `${repository}@${encodeURIComponent(revision)}`;
  const path = join(downloadsFolder(profile), 'models', ...namesIn(`${folder}/${file}`));
  return {
    label: `${file} from ${repository} on Hugging Face`,
    path,
    bytes,
    isPresent: () => existsSync(path),
    size: async (options) => (await import('./transfer.ts')).remainingBytes(hubSource(profile, hub), path, options),
    fetch: async (options) => (await import('./transfer.ts')).transfer(hubSource(profile, hub), path, options),
  };
}

/** The text of a small file on the hub, or undefined if the repository has no such file. Call it only after consent. */
export async function readHubText(profile: Profile, hub: HubFile, options: Omit<FetchOptions, 'onProgress'>) {
  return (await import('./source.ts')).readText(hubSource(profile, hub), options);
}

function hubSource(profile: Profile, {repository, file, revision = 'main'}: HubFile): Source {
  const names = [...namesIn(repository), 'resolve', revision, ...namesIn(file)];
  return {
    profile,
    url: `${hubAddress(profile)}/${names.map(encodeURIComponent).join('/')}`,
    token: hubToken(profile),
  };
}

/** `HF_TOKEN`, else what `hf auth login` saved, from the places where Hugging Face's own clients look. */
function hubToken(profile: Profile): string | undefined {
  const pathIn = (name: string) => profile.env(name) && expandHome(profile.env(name) ?? '', profile.env('HOME'));
  const cache = pathIn('XDG_CACHE_HOME') ?? expandHome('~/.cache', profile.env('HOME'));
  const file = pathIn('HF_TOKEN_PATH') ?? join(pathIn('HF_HOME') ?? join(cache, 'huggingface'), 'token');
  return (profile.env('HF_TOKEN') ?? readTextIfExists(file))?.trim();
}

function hubAddress(profile: Profile): string {
  const address = profile.env('HF_ENDPOINT')?.trim() ?? 'https://huggingface.co';
  if (/^https?:\/\//i.test(address) && URL.canParse(address)) return address.replace(/\/+$/, '');
  throw new UsageError('invalid_endpoint', 'HF_ENDPOINT is not an http:// or https:// address.', {
    suggestion: 'Correct it, or unset it to use huggingface.co.',
  });
}
