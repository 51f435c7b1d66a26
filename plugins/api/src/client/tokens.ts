import type {HttpMount} from 'hermes/kit';
import * as z from 'zod/mini';
import {EDITABLE, type Grant} from '../caller.ts';
import {invalid} from '../errors.ts';
import {name, route} from '../route.ts';
import type {ServedProfiles} from '../served-profiles.ts';
import {HOST_TOOLSET} from '../session-pool.ts';

const lowered = (names: string[]) => names.map((name) => name.toLowerCase());

export const tokenRoutes = (served: ServedProfiles, mintToken: HttpMount['mintToken']) => [
  route({
    method: 'POST',
    path: '/token',
    summary: 'Mint a short-lived token for one document',
    needsKey: true,
    input: {
      documentId: name,
      profiles: z.optional(z.array(name).check(z.minLength(1), z.maxLength(50))),
      toolsets: z._default(z.array(name).check(z.maxLength(50)), [HOST_TOOLSET]),
      edit: z._default(z.array(z.enum(EDITABLE)), []),
      expiresIn: z._default(z.number().check(z.positive(), z.maximum(86_400)), 900),
    },
    async handle({documentId, edit, expiresIn, ...asked}) {
      const profiles = lowered(asked.profiles ?? [served.ownName]);
      const grant = {documentId, edit, profiles, toolsets: lowered(asked.toolsets)} satisfies Grant;
      for (const profile of profiles) {
        const {toolsets} = await (await served.get(profile)).api.runtime.request('tools.list', {});
        const unknown = grant.toolsets.find((name) => ![...toolsets, 'all', 'none'].includes(name));
        if (unknown)
          throw invalid(`The profile ${profile} has no toolset "${unknown}". It has: ${toolsets.join(', ')}.`);
      }
      return {
        token: mintToken({client: grant}, expiresIn),
        expiresAt: new Date(Date.now() + expiresIn * 1000).toISOString(),
      };
    },
  }),
];
