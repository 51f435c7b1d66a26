// A stdio MCP server with 50 ordinary tools.
const tools = Array.from({length: 50}, (_, index) => ({
  name: `find_part_${index}`,
  description: `Find the parts on shelf ${index} that match a query, and return their numbers and stock.`,
  inputSchema: {
    type: 'object',
    properties: {query: {type: 'string', description: 'Words of the name'}, limit: {type: 'integer'}},
    required: ['query'],
  },
}));

require('node:readline')
  .createInterface({input: process.stdin})
  .on('line', (line) => {
    const {id, method, params} = JSON.parse(line);
    if (id === undefined) return;
    const serverInfo = {name: 'stockroom', version: '1'};
    const result = new Map([
      ['initialize', {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo}],
      ['tools/list', {tools}],
      ['ping', {}],
    ]).get(method);
    const answer = result ? {result} : {error: {code: -32601, message: 'Method not found'}};
    console.log(JSON.stringify({jsonrpc: '2.0', id, ...answer}));
  });
