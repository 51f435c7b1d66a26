import {parseArgs} from 'node:util';
import {hermes, PEERS} from '../bench/peers/index.ts';
import {TASKS} from './tasks/index.ts';

const AGENTS = [hermes, ...PEERS].filter(({agent}) => agent);

const USAGE = `Usage: npm run eval -- [OPTION]... [TASK]...
  --provider NAME, --model NAME   As for hermes; without them, the model that you have configured
  --url URL --model NAME          A server that speaks the OpenAI formats; its key goes in EVAL_API_KEY
  --small                         SmolLM3 3B on llama.cpp, which are fetched on first use
  --context N                     The window of the model at --url or of --small (8192)
  --agents LIST                   With --url or --small: ${AGENTS.map(({id}) => id).join(',')}
  --logs FOLDER                   Keep the record of each attempt there
Tasks: ${TASKS.map(({name}) => name).join(' ')}`;

function pick<Item>(all: Item[], nameOf: (item: Item) => string, names: string[], kind: string): Item[] {
  return names.map((name) => {
    const item = all.find((each) => nameOf(each) === name);
    if (!item) throw new Error(`There is no ${kind} "${name}".`);
    return item;
  });
}

function parse() {
  const {values, positionals} = parseArgs({
    allowPositionals: true,
    options: {
      provider: {type: 'string'},
      model: {type: 'string'},
      url: {type: 'string'},
      small: {type: 'boolean'},
      context: {type: 'string', default: '8192'},
      agents: {type: 'string', default: hermes.id},
      logs: {type: 'string'},
    },
  });
  const {provider, model, url, small} = values;
  const contextLength = Number(values.context);
  const agents = pick(AGENTS, ({id}) => id, values.agents.split(','), 'agent');
  const peers = agents.filter((agent) => agent !== hermes);
  if (!Number.isInteger(contextLength) || contextLength < 1) throw new Error('--context takes a number of tokens.');
  if (small && (url || model || provider)) throw new Error('--small chooses the model by itself.');
  if (url && (!URL.canParse(url) || !model || provider))
    throw new Error('--url takes an address, with --model and without --provider.');
  if (peers.length > 0 && !url && !small) throw new Error('Other agents need --url or --small.');
  const tasks = positionals.length > 0 ? pick(TASKS, ({name}) => name, positionals, 'task') : TASKS;
  return {provider, model, url, small, logs: values.logs, contextLength, agents, peers, tasks};
}

export function readOptions() {
  try {
    return parse();
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}
