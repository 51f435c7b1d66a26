/** Hermes Agent's names for a part of a toolset, or for several. */
const GROUPS = new Map([
  ['debugging', ['terminal', 'file', 'web']],
  ['safe', ['web']],
  ['search', ['web']],
]);

/** Whether a name in `agent.disabled_toolsets` stands for a toolset. As in Hermes Agent, an MCP server's name does. */
export function disables(name: string, toolset: string): boolean {
  const lower = name.toLowerCase();
  const spellings = [toolset, `${toolset}_tools`, toolset.replace(/^mcp-/, ''), 'all', '*'];
  return spellings.includes(lower) || Boolean(GROUPS.get(lower)?.includes(toolset));
}
