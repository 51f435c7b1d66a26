import {HermesError} from 'hermes/kit';
import {route} from '../route.ts';
import type {ServedProfiles} from '../served-profiles.ts';

/** The model id of the profile that the server runs in. */
export const OWN_MODEL = 'hermes-agent';

const FEATURES = [
  'chat_completions',
  'chat_completions_streaming',
  'responses_api',
  'responses_streaming',
  'run_submission',
  'run_status',
  'run_events_sse',
  'run_stop',
  'run_steer',
  'run_approval_response',
  'tool_progress_events',
];

const modelOf = (id: string) => ({id, object: 'model', created: 0, owned_by: 'hermes'});

const modelIds = (profiles: ServedProfiles) => [
  OWN_MODEL,
  ...profiles.names().filter((name) => name !== profiles.ownName),
];

/** The name of the profile that a model id stands for. */
export function profileOf(profiles: ServedProfiles, model: string | null | undefined): string {
  const name = !model || model === OWN_MODEL ? profiles.ownName : model.toLowerCase();
  if (profiles.names().includes(name)) return name;
  throw new HermesError('model_not_found', `There is no such model. Choose from: ${modelIds(profiles).join(', ')}.`);
}

export const modelRoutes = (profiles: ServedProfiles) => [
  route({
    method: 'GET',
    path: '/models',
    summary: 'List the profiles, as models',
    input: {},
    handle: () => ({object: 'list', data: modelIds(profiles).map(modelOf)}),
  }),
  route({
    method: 'GET',
    path: '/models/:id',
    summary: 'Show one of them',
    input: {},
    handle: (_, {id}) => profileOf(profiles, id) && modelOf(id),
  }),
  route({
    method: 'GET',
    path: '/capabilities',
    summary: 'What this server can do',
    input: {},
    handle: () => ({
      object: 'hermes.api_server.capabilities',
      platform: 'hermes-agent',
      model: OWN_MODEL,
      auth: {type: 'bearer', required: true},
      features: Object.fromEntries(FEATURES.map((name) => [name, true])),
    }),
  }),
];
