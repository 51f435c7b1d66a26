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
