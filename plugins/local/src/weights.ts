import {closeSync, existsSync, openSync, readSync, statSync} from 'node:fs';
import {resolve} from 'node:path';
import {type HubFile, UsageError} from 'hermes/kit';
import {expandHome} from 'hermes/shared';
import {CATALOGUE, findListed} from './catalogue.ts';

/** A file of the user's, the GGUF files of one model on Hugging Face, or a repository of safetensors there. */
export type WeightsSource = {path: string} | {hub: HubFile[]} | {repository: string};

const REPOSITORY = /^(?:hf:|https:\/\/(?:huggingface|hf)\.co\/)?(\w[\w.-]*\/\w[\w.-]*)(?<!\.gguf)\/?$/i;
const HUB_NAME = /^(?:hf:)?(\w[\w.-]*\/\w[\w.-]*)\/(.+\.gguf)$/i;
const HUB_PAGE =
  /^https:\/\/(?:huggingface|hf)\.co\/([^/]+\/[^/]+)\/(?:resolve|blob)\/([^/]+)\/([^?#]+\.gguf)(?:[?#].*)?$/i;
const FIRST_PART = /-00001(-of-(\d{5})\.gguf)$/;

const SUGGESTION = `Name one of ${CATALOGUE.map(({name}) => name).join(', ')}, a .gguf file, or OWNER/REPOSITORY[/FILE.gguf] on Hugging Face.`;

/** What a model's name stands for. A file that exists wins over a repository of the same name. */
export function locateWeights(name: string, home: string | undefined): WeightsSource {
  const listed = findListed(name)?.source;
  const path = resolve(expandHome(name, home));
  if (!listed && existsSync(path)) return {path: requireGguf(path)};

  const [, repository, file] = HUB_NAME.exec(listed ?? name) ?? [];
  if (repository && file) return {hub: partsOf({repository, file})};
  const [, owner, revision, linked] = HUB_PAGE.exec(name) ?? [];
  if (owner && linked) return {hub: partsOf({repository: owner, file: linked, revision})};
  const [, whole] = REPOSITORY.exec(listed ?? name) ?? [];
  if (whole) return {repository: whole};

  const isPath = /^[~./]|^[^:]*\.gguf$/i.test(name);
  const problem = isPath ? `There is no file ${path}.` : `The embedded provider has no model named "${name}".`;
  throw new UsageError('model_missing', problem, {suggestion: SUGGESTION});
}

/** A large model comes in numbered parts, which llama.cpp finds beside the first. */
function partsOf(first: HubFile): HubFile[] {
  const count = Number(FIRST_PART.exec(first.file)?.[2]) || 1;
  return Array.from({length: count}, (_, index) => ({
    ...first,
    file: first.file.replace(FIRST_PART, `-${String(index + 1).padStart(5, '0')}$1`),
  }));
}

function requireGguf(path: string): string {
  const start = Buffer.alloc(24);
  if (statSync(path).isFile()) {
    const file = openSync(path, 'r');
    readSync(file, start);
    closeSync(file);
  }
  if (start.toString('latin1').startsWith('GGUF')) return path;
  const isPointer = start.toString('latin1').startsWith('version https://git-lfs');
  throw new UsageError('not_gguf', `${path} is ${isPointer ? 'a Git LFS pointer, ' : ''}not a GGUF model.`, {
    suggestion: isPointer ? 'Run `git lfs pull` in its repository.' : SUGGESTION,
  });
}
