import type {LifecycleEvents, LifecyclePayload, LifecycleResult, LifecycleResults} from '../kit/lifecycle.ts';
import {errorMessage} from '../protocol/errors.ts';
import type {Registry} from './registry.ts';

/** Calls the plugins' handlers, one at a time and in the order of registration. */
export class Lifecycle {
  readonly #registry: Registry;
  readonly #warn: (text: string) => void;

  constructor(registry: Registry, warn: (text: string) => void) {
    this.#registry = registry;
    this.#warn = warn;
  }

  /** A handler's failure is a warning; the others still run. */
  async notify<E extends string>(event: E, payload: LifecyclePayload<E>): Promise<LifecycleResult<E>[]> {
    const results: LifecycleResult<E>[] = [];
    for (const {plugin, value: handle} of this.#registry.handlers(event)) {
      try {
        results.push((await handle(payload as never)) as LifecycleResult<E>);
      } catch (error) {
        this.#warn(`The plugin ${plugin} failed on ${event}: ${errorMessage(error)}`);
      }
    }
    return results;
  }

  /** A handler stops the request by throwing. */
  async beforeRequest(payload: LifecycleEvents['pre_api_request']): Promise<void> {
    for (const {value: handle} of this.#registry.handlers('pre_api_request')) await handle(payload as never);
  }

  /** The plugins' reasons to ask first. A guard that fails must not let the call through, so its error is passed on. */
  async beforeOverwrite(payload: LifecycleEvents['pre_overwrite']): Promise<LifecycleResults['pre_overwrite'][]> {
    const objections: LifecycleResults['pre_overwrite'][] = [];
    for (const {value: handle} of this.#registry.handlers('pre_overwrite')) {
      const say = (await handle(payload as never)) as LifecycleResult<'pre_overwrite'>;
      if (say?.action === 'ask') objections.push(say);
    }
    return objections;
  }

  /** Each handler sees the changes of those before it. A guard that fails must not let the call through. */
  async beforeToolCall(
    payload: LifecycleEvents['pre_tool_call'],
  ): Promise<LifecycleResults['pre_tool_call'] | undefined> {
    let {args} = payload;
    for (const {plugin, value: handle} of this.#registry.handlers('pre_tool_call')) {
      try {
        const say = (await handle({...payload, args} as never)) as LifecycleResult<'pre_tool_call'>;
        if (say?.action === 'block') return say;
        if (say?.action === 'modify') args = say.args;
      } catch (error) {
        const message = `the plugin ${plugin} failed while checking it: ${errorMessage(error)}`;
        return {action: 'block', message, failed: true};
      }
    }
    return args === payload.args ? undefined : {action: 'modify', args};
  }

  /** Each handler sees the text of those before it. One that fails may have meant to remove something, so all is withheld. */
  async rewriteResult(payload: LifecycleEvents['transform_tool_result']): Promise<string> {
    let {content} = payload;
    for (const {plugin, value: handle} of this.#registry.handlers('transform_tool_result')) {
      try {
        const say = (await handle({...payload, content} as never)) as LifecycleResult<'transform_tool_result'>;
        if (typeof say?.content === 'string') content = say.content;
      } catch (error) {
        this.#warn(`The plugin ${plugin} failed on transform_tool_result: ${errorMessage(error)}`);
        return `The tool ran, but its result is withheld, because the plugin ${plugin} failed while checking it.`;
      }
    }
    return content;
  }
}
