import type {PluginApi, RegisterHook} from '../kit/api.ts';
import type {SessionHandle} from '../kit/client.ts';
import type {SlashState} from '../kit/services.ts';
import type {SlashCommand, SlashContext} from '../kit/slash.ts';

export interface Context extends SlashContext {
  api: PluginApi;
  config: Parameters<RegisterHook>[0]['config'];
  state: SlashState;
  /** Borrowed from the client that sent the command. */
  handle: SessionHandle;
}

export type Handler = (args: string, context: Context) => ReturnType<SlashCommand['run']>;

/** Leaves a command to a client that can show or do it better. Undefined when this client cannot. */
export const leaveToClient = ({client}: SlashContext, name: string, args = '') =>
  client.actions?.includes(name) ? {action: {name, args}} : undefined;
