import type {JsonSchema, ToolSpec} from '../protocol/messages.ts';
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

/**
 * The shape of a reply that must be a call, written as JSON. Ollama ignores `tool_choice`, and llama.cpp lets
 * the model invent an answer before its call, but both hold a reply to a schema.
 */
export function forcedCallSchema(request: ModelRequest, target: Target): JsonSchema | undefined {
  if (!request.guidance?.mustCall || target.refused?.includes('call_schema')) return undefined;
  const anyOf = guided(request, target).tools.map(({name, parameters}) => ({
    type: 'object',
    properties: {name: {const: name}, arguments: parameters},
    required: ['name', 'arguments'],
  }));
  return anyOf.length > 0 ? {anyOf} : undefined;
}
