import {parseArgs} from 'node:util';
import {hermes, PEERS} from '../bench/peers/index.ts';
import {HELD_OUT, TASKS} from './tasks/index.ts';

const AGENTS = [hermes, ...PEERS].filter(({agent}) => agent);

const USAGE = `Usage: npm run eval -- [OPTION]... [TASK]...
  --provider NAME, --model NAME   As for hermes; without them, the model that you have configured
  --url URL --model NAME          A server that speaks the OpenAI formats; its key goes in EVAL_API_KEY
  --embedded                      SmolLM3 3B as the embedded model, which is fetched on first use
  --small                         The same model on llama.cpp's server
  --held-out                      The twenty tasks that nothing is tuned on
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
      embedded: {type: 'boolean'},
      'held-out': {type: 'boolean'},
      small: {type: 'boolean'},
      context: {type: 'string', default: '8192'},
      agents: {type: 'string', default: hermes.id},
      logs: {type: 'string'},
    },
  });
  const {provider, model, url, small, embedded} = values;
  const contextLength = Number(values.context);
  const agents = pick(AGENTS, ({id}) => id, values.agents.split(','), 'agent');
  const peers = agents.filter((agent) => agent !== hermes);
  if (!Number.isInteger(contextLength) || contextLength < 1) throw new Error('--context takes a number of tokens.');
  if (small && (url || model || provider)) throw new Error('--small chooses the model by itself.');
  if (embedded && (small || url || model || provider)) throw new Error('--embedded chooses the model by itself.');
  if (url && (!URL.canParse(url) || !model || provider))
    throw new Error('--url takes an address, with --model and without --provider.');
  if (peers.length > 0 && !url && !small) throw new Error('Other agents need --url or --small.');
  const set = values['held-out'] ? HELD_OUT : TASKS;
  const tasks = positionals.length > 0 ? pick(set, ({name}) => name, positionals, 'task') : set;
  return {provider, model, url, small, embedded, logs: values.logs, contextLength, agents, peers, tasks};
}

export function readOptions() {
  try {
    return parse();
  } catch (error) {
    console.error(`${(error as Error).message}\n\n${USAGE}`);
    process.exit(2);
  }
}
