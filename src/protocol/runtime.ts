import type {RuntimeEvent} from './events.ts';
import type {PluginParams, PluginResult} from './plugin-methods.ts';
import type {Method, Params, Results} from './requests.ts';

/** The agent of one profile. Every surface drives it through these two calls and nothing else. */
export interface Runtime {
  request<M extends Method>(method: M, params: Params<M>): Promise<Results[M]>;
  /** A method that a plugin registered, or one whose name arrived as text. */
  request<M extends string>(method: M extends Method ? never : M, params: PluginParams<M>): Promise<PluginResult<M>>;
  /** Listeners run in the order of events. Returns a function that unsubscribes. */
  subscribe(listener: (event: RuntimeEvent) => void): () => void;
}
