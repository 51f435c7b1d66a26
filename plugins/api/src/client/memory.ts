import {createHash} from 'node:crypto';
import {join} from 'node:path';
import {HermesError, type Host, type Profile, readSmallText, withFileLock, writeFileAtomic} from 'hermes/kit';
import * as z from 'zod/mini';
import {markStale} from '../database.ts';
import {name, route} from '../route.ts';
import {place, placeOf} from './place.ts';

const NAMES = ['SOUL.md', 'USER.md', 'MEMORY.md'] as const;
type Name = (typeof NAMES)[number];

const LIMIT_KEYS: Partial<Record<Name, string>> = {
  'USER.md': 'memory.user_char_limit',
  'MEMORY.md': 'memory.memory_char_limit',
};

const pathOf = ({home}: Profile, name: Name) => join(home, name === 'SOUL.md' ? '' : 'memories', name);

function readFile(profile: Profile, name: Name) {
  const content = readSmallText(pathOf(profile, name)) ?? '';
  return {name, content, revision: createHash('sha256').update(content).digest('hex').slice(0, 24)};
}

/** The limit is the memory plugin's setting, so there is none while that is off. */
async function limitOf(host: Host, profile: Profile, name: Name) {
  const setting = (await host.settings()).find(({key}) => key === LIMIT_KEYS[name]);
  return setting ? Number(profile.get(setting)) : null;
}

export const memoryRoutes = [
  route({
    method: 'GET',
    path: '/profile-memory',
    summary: 'Read SOUL.md, USER.md and MEMORY.md',
    input: place,
    async handle(input, call) {
      const {profile} = (await (await placeOf(call, input)).agent()).api;
      const files = NAMES.map(async (name) => ({
        ...readFile(profile, name),
        limit: await limitOf(call.server.host, profile, name),
      }));
      return {profile: profile.name, files: await Promise.all(files)};
    },
  }),
  route({
    method: 'POST',
    path: '/profile-memory',
    summary: 'Save one of those files, unless it has changed',
    input: {...place, name: z.enum(NAMES), content: z.string().check(z.maxLength(100_000)), revision: name},
    async handle({name, content, revision, ...input}, call) {
      call.caller.requireEdit('memory');
      const {profile} = (await (await placeOf(call, input)).agent()).api;
      const limit = await limitOf(call.server.host, profile, name);
      const path = pathOf(profile, name);
      // The memory tool takes the same lock.
      const saved = await withFileLock(path, () => {
        const current = readFile(profile, name);
        if (current.revision !== revision) {
          throw new HermesError('memory_conflict', `${name} has changed since you read it, so nothing was saved.`, {
            suggestion: 'Load it again and repeat your edit.',
          });
        }
        const {length} = [...content];
        // A file that is over its limit already may still shrink.
        if (limit !== null && length > limit && length > [...current.content].length) {
          throw new HermesError('memory_too_large', `${name} takes ${limit} characters, and this has ${length}.`, {
            suggestion: `Shorten it, or raise ${LIMIT_KEYS[name]}.`,
          });
        }
        writeFileAtomic(path, content, {mode: 0o600});
        return readFile(profile, name);
      });
      await markStale(call.server.db, profile.name);
      return {...saved, limit};
    },
  }),
];
