import type {Model, ModelRequest} from 'hermes/kit';
import {ProviderError} from 'hermes/shared';

/** A local server may have to load the model first. */
const PATIENCE_SECONDS = 180;

/** It offers a tool, so that a model which refuses tools fails here and not in the middle of work. */
const REQUEST: ModelRequest = {
  system: 'This is a connection test.',
  messages: [{role: 'user', content: 'Say OK.'}],
  tools: [{name: 'wait', description: 'Do nothing.', parameters: {type: 'object', properties: {}}}],
};

/** Sends one short request, without retries or fallback, and hangs up at the first word. Throws if none comes. */
export async function tryModel(model: Model, signal?: AbortSignal): Promise<void> {
  const stop = new AbortController();
  const answered = Symbol('answered');
  const late = new ProviderError('timeout', `${model.name} did not answer within ${PATIENCE_SECONDS} s.`);
  const timer = setTimeout(() => stop.abort(late), PATIENCE_SECONDS * 1000);
  try {
    await model.generate(REQUEST, {
      signal: signal ? AbortSignal.any([signal, stop.signal]) : stop.signal,
      purpose: 'connection_test',
      onEvent(event) {
        if (event.type === 'text' || event.type === 'reasoning') stop.abort(answered);
        if (event.type === 'retry') stop.abort(event.error);
      },
    });
  } catch (error) {
    if (stop.signal.reason !== answered) throw stop.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
  }
}
