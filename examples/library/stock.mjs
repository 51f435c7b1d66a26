// Gives the agent a tool of this program's own, and streams its answer.
// Run it with: node examples/library/stock.mjs "How many lamps are left?"
import {openHermes} from 'hermes';

const stock = new Map([
  ['lamp', 12],
  ['desk', 0],
]);

/** @type {import('hermes').ToolDefinition<{item: string}>} */
const countStock = {
  name: 'count_stock',
  description: 'Count how many of an item are in stock',
  parameters: {type: 'object', properties: {item: {type: 'string', enum: [...stock.keys()]}}, required: ['item']},
  readOnly: true,
  run: ({item}) => `${stock.get(item)} in stock`,
};

// It uses the model that `hermes setup` chose, and saves nothing.
const hermes = await openHermes({ephemeral: true});
try {
  const session = await hermes.session({toolsets: ['none'], tools: [countStock]});
  const response = await session.prompt(process.argv[2] ?? 'How many lamps are left?', {
    signal: AbortSignal.timeout(300_000),
    onEvent(event) {
      if (event.type === 'tool.complete') console.error(`${event.name}: ${event.output}`);
      if (event.type === 'message.delta') process.stdout.write(event.text);
    },
  });
  console.log();
  if (!response.ok) {
    console.error(response.error);
    process.exitCode = 1;
  }
} finally {
  await hermes.close();
}
