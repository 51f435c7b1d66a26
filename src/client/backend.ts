import type {ToolDefinition} from '../kit/tools.ts';
import {UsageError} from '../protocol/errors.ts';
import type {SessionState} from '../protocol/results.ts';
import type {Runtime} from '../protocol/runtime.ts';
import type {Feed} from './feed.ts';

/** The part of an open session that no JSON request can carry. */
export interface OpenSession {
  readonly id: string;
  readonly feed: Feed;
  /** The tools that its client gave it. */
  readonly ownTools: readonly ToolDefinition[];
  setOwnTools(tools: readonly ToolDefinition[]): void;
  state(): SessionState;
}

/** What handles need of a runtime. */
export interface Backend extends Runtime {
  /** Undefined when no session with that id is open. */
  find(id: string): OpenSession | undefined;
  warn(code: string, text: string): void;
}

export function requireOpen<S>(backend: {find(id: string): S | undefined}, id: string): S {
  const session = backend.find(id);
  if (session) return session;
  throw new UsageError('session_not_open', `The session ${id} is not open.`, {
    suggestion: 'Call session.create or session.resume first.',
  });
}
