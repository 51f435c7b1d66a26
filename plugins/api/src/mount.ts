import type {Config} from '@oclif/core';
import type {HttpMount} from 'hermes/kit';
import {hostOf} from 'hermes/shared';
import {memoryRoutes} from './client/memory.ts';
import {profileRoutes} from './client/profiles.ts';
import {runRoutes} from './client/runs.ts';
import {sessionRoutes} from './client/sessions.ts';
import {skillRoutes} from './client/skills.ts';
import {tokenRoutes} from './client/tokens.ts';
import {toolRoutes} from './client/tools.ts';
import {v1Routes} from './openai/index.ts';
import {describeRoutes} from './openapi.ts';
import {mountRoute, type Route} from './route.ts';
import {openServer} from './server.ts';

const SHORT_PATHS = ['/skills', '/skills/toggle', '/profiles'];

const ERROR_STATUSES = {
  400: ['outside_skill', 'not_text'],
  404: ['model_not_found', 'profile_not_found', 'response_not_found', 'run_not_found', 'unknown_skill', 'no_such_file'],
  409: [
    'approval_conflict',
    'idempotency_conflict',
    'memory_conflict',
    'model_conflict',
    'run_conflict',
    'run_in_use',
    'skill_exists',
    'title_conflict',
  ],
  413: ['memory_too_large', 'skill_too_large'],
  429: ['runs_too_many', 'streams_too_many'],
  503: ['memory_unavailable', 'server_unavailable'],
};

const under = (prefix: string, routes: Route[]) => routes.map((route) => ({...route, path: prefix + route.path}));

export async function mount(http: HttpMount, config: Config): Promise<void> {
  const server = await openServer(hostOf(config), config.version);
  http.onClose(server.close);
  http.errorStatuses(ERROR_STATUSES);
  const client = [
    ...tokenRoutes(http),
    ...profileRoutes,
    ...sessionRoutes,
    ...runRoutes,
    ...toolRoutes,
    ...memoryRoutes,
    ...skillRoutes,
  ];
  const short = client.filter(({path}) => SHORT_PATHS.includes(path));
  const routes = [...under('/api/hermes/client', client), ...under('/api/hermes', short), ...under('/v1', v1Routes)];
  for (const route of routes) mountRoute(http.app, server, route);
  http.file('/openapi.json', 'application/json', () => JSON.stringify(describeRoutes(routes, config.version)));
}
