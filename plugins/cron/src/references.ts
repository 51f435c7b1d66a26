import {type PluginApi, UsageError} from 'hermes/kit';
import {deliveryTargets} from './delivery.ts';
import type {JobFields} from './job-types.ts';

/** Refuses names that would otherwise fail only when the job runs, with nobody watching. */
export async function checkReferences(api: PluginApi, {deliver, provider, skills = [], workdir}: JobFields) {
  for (const {service, target} of await deliveryTargets(api, deliver)) await service.check?.(target);
  if (provider && provider.toLowerCase() !== 'auto') (await api.service('model-catalog')).provider(provider);
  if (skills.length === 0) return;
  const library = await api.service('skills');
  if (!library) throw new UsageError('skills_unavailable', 'A skill needs the skills plugin, which is not enabled.');
  await library.requireUsable(skills, workdir);
}
