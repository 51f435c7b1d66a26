import type {ToolSpec} from '../protocol/messages.ts';
import type {ModelRequest} from '../protocol/model.ts';
import type {Target} from './adapter.ts';

interface Guided {
  tools: readonly ToolSpec[];
  toolChoice: 'none' | 'required' | undefined;
  maxTokens: number | undefined;
  /** To spread into the body. */
  sampling: {temperature?: number};
}

/** The parts of a request that a small model's guidance changes, in every wire format. */
export function guided({tools, guidance}: ModelRequest, {endpoint, refused}: Target): Guided {
  if (!guidance) return {tools, toolChoice: undefined, maxTokens: endpoint.maxTokens, sampling: {}};
  const callable = tools.filter(({name}) => guidance.callable.includes(name));
  const choice = callable.length === 0 ? 'none' : guidance.mustCall ? 'required' : undefined;
  return {
    // A reply that may call nothing keeps the whole list, so that the server's cache still fits.
    tools: callable.length > 0 ? callable : tools,
    toolChoice: tools.length > 0 && !refused?.includes('tool_choice') ? choice : undefined,
    maxTokens: Math.min(guidance.maxTokens, endpoint.maxTokens ?? guidance.maxTokens),
    sampling: refused?.includes('temperature') ? {} : {temperature: 0},
  };
}
