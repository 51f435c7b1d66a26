import {createHash} from 'node:crypto';
import {join} from 'node:path';
import {
  HermesError,
  type MemoryFile,
  type PluginApi,
  readSmallText,
  UsageError,
  withFileLock,
  writeFileAtomic,
} from 'hermes/kit';
import * as z from 'zod/mini';
import {name, route} from '../route.ts';
import type {Places} from './place.ts';
import {place} from './place.ts';

const NAMES = ['SOUL.md', 'USER.md', 'MEMORY.md'] as const;
type Name = (typeof NAMES)[number];

/** SOUL.md is the core's, and has no limit. The other two are the memory plugin's, so they go when that is off. */
async function findFile(api: PluginApi, name: Name): Promise<MemoryFile | undefined> {
  if (name !== 'SOUL.md') return (await api.service('memory'))?.file(name);
  const path = join(api.profile.home, name);
  return {path, replace: (text) => writeFileAtomic(path, text, {mode: 0o600})};
}

function read(name: Name, {path, limit}: MemoryFile) {
  const content = readSmallText(path) ?? '';
  const revision = createHash('sha256').update(content).digest('hex').slice(0, 24);
  return {name, content, revision, limit: limit?.characters ?? null};
}

export const memoryRoutes = (places: Places) => [
  route({
    method: 'GET',
    path: '/profile-memory',
    summary: 'Read SOUL.md, USER.md and MEMORY.md',
    input: place,
    async handle(input, call) {
      const {api} = await (await places.find(call.caller, input)).served();
      const files = NAMES.map(async (name) => {
        const file = await findFile(api, name);
        return file ? [read(name, file)] : [];
      });
      return {profile: api.profile.name, files: (await Promise.all(files)).flat()};
    },
  }),
  route({
    method: 'POST',
    path: '/profile-memory',
    summary: 'Save one of those files, unless it has changed',
    input: {...place, name: z.enum(NAMES), content: z.string().check(z.maxLength(100_000)), revision: name},
    async handle({name, content, revision, ...input}, call) {
      call.caller.requireEdit('memory');
      const {api} = await (await places.find(call.caller, input)).served();
      const file = await findFile(api, name);
      if (!file) throw new UsageError('memory_unavailable', `${name} needs the memory plugin, which is not enabled.`);
      const {path, limit} = file;
      // The memory tool takes the same lock.
      const saved = await withFileLock(path, () => {
        const current = read(name, file);
        if (current.revision !== revision) {
          throw new HermesError('memory_conflict', `${name} has changed since you read it, so nothing was saved.`, {
            suggestion: 'Load it again and repeat your edit.',
          });
        }
        const {length} = [...content];
        // A file that is over its limit already may still shrink.
        if (limit && length > limit.characters && length > [...current.content].length) {
          throw new HermesError(
            'memory_too_large',
            `${name} takes ${limit.characters} characters, and this has ${length}.`,
            {
              suggestion: `Shorten it, or raise ${limit.key}.`,
            },
          );
        }
        file.replace(content);
        return read(name, file);
      });
      await places.markStale(api.profile.name);
      return saved;
    },
  }),
];
