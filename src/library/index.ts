// `hermes`: the library's entry. docs/library.md describes it.
import {dirname} from 'node:path';
import {loadBuild} from '../launcher/build.ts';
import type {Hermes, HermesOptions, Open} from './types.ts';

export type * from '../kit/client.ts';
export type {ProviderDefinition} from '../kit/providers.ts';
export type {ToolContext, ToolDefinition, ToolOutput} from '../kit/tools.ts';
export type {RuntimeEvent} from '../protocol/events.ts';
export type {Message} from '../protocol/messages.ts';
export type {DeniedCall, Response, SessionState} from '../protocol/results.ts';
export type {SessionInfo} from '../protocol/sessions.ts';
export type {Hermes, HermesOptions};

const root = dirname(__dirname);
let load: ((name: string) => unknown) | undefined;

/** Starts the agent of one profile in this process. */
export async function openHermes(options: HermesOptions = {}): Promise<Hermes> {
  load ??= loadBuild(root).load;
  return (load('dist/library/open.cjs') as {open: Open}).open(root, options);
}
