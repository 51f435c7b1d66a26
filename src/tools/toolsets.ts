import type {ToolDefinition} from '../kit/tools.ts';
import {disables} from '../kit/toolset-names.ts';
import {UsageError} from '../protocol/errors.ts';

export type RegisteredTool = ToolDefinition & {toolset: string};

const EVERYTHING = ['all', '*', 'hermes-cli'];
const NOTHING = 'none';

export function toolsetsOf(tools: readonly RegisteredTool[]): string[] {
  return [...new Set(tools.map(({toolset}) => toolset))].sort();
}

export function requireKnownToolsets(names: readonly string[], known: readonly string[]): void {
  const unknown = names.find((name) => ![...known, ...EVERYTHING, NOTHING].includes(name.toLowerCase()));
  if (unknown === undefined) return;
  throw new UsageError('unknown_toolset', `There is no toolset "${unknown}".`, {
    suggestion: `Choose from: ${[...known, 'all', NOTHING].join(', ')}.`,
  });
}

export function isSelected(toolset: string, enabled: readonly string[], disabled: readonly string[]): boolean {
  const isEnabled = enabled.some((name) => [toolset, ...EVERYTHING].includes(name.toLowerCase()));
  return isEnabled && !disabled.some((name) => disables(name, toolset));
}

/** A tool with some members replaced. A spread would lose what the tool inherits, and freeze its getters. */
export const amendTool = <Tool extends ToolDefinition>(tool: Tool, changes: Partial<ToolDefinition>): Tool =>
  Object.create(tool, Object.getOwnPropertyDescriptors(changes));

/** Every provider accepts a tool name of this form, and one bad name would fail every request. */
const TOOL_NAME = /^[A-Za-z_][\w-]{0,63}$/;

/** Plain JavaScript plugins have no compiler to tell them this. */
export function checkTool({name, description, parameters, run}: ToolDefinition): void {
  if (typeof name !== 'string' || !TOOL_NAME.test(name)) {
    throw new Error(`the tool name "${name}" must be 1 to 64 letters, digits, _ or -`);
  }
  if (typeof description !== 'string') throw new Error(`the tool ${name} needs a description`);
  if (parameters?.type !== 'object') throw new Error(`the tool ${name} needs parameters of type "object"`);
  if (typeof run !== 'function') throw new Error(`the tool ${name} needs a run function`);
}
