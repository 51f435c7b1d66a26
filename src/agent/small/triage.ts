import {shorten} from '../../kit/text.ts';
import type {Message} from '../../protocol/messages.ts';
import type {ModelRequest} from '../../protocol/model.ts';

const NEEDS = ['talk', 'list', 'work'] as const;

/** What a prompt calls for: only words, the folder's listing, or tools. */
export type Need = (typeof NEEDS)[number];

const SYSTEM = `Sort each message with one word.
talk: small talk, general knowledge, or about this conversation.
list: asks only which files are in the folder.
work: about this project, or needs to count, read, search, run or change anything on this computer.`;

const SORTED: [string, Need][] = [
  ['Good evening!', 'talk'],
  ['Which files do we have here?', 'list'],
  ['Where is the cache size set?', 'work'],
  ['What is a mutex?', 'talk'],
  ['What does this code do?', 'work'],
  ['Now do the same for the other one.', 'work'],
  ['Who wrote todo.md?', 'work'],
];

const EXAMPLES = SORTED.flatMap(([content, need]): Message[] => [
  {role: 'user', content},
  {role: 'assistant', content: need},
]);

const LONGEST_PROMPT = 600;

/** A question of one token. A model that must call a tool after "hi" does harm, and one that need not will invent. */
export const triageRequest = (prompt: string): ModelRequest => ({
  system: SYSTEM,
  messages: [...EXAMPLES, {role: 'user', content: shorten(prompt, LONGEST_PROMPT).toWellFormed()}],
  tools: [],
  guidance: {callable: [], mustCall: false, maxTokens: 1, sharedMessages: EXAMPLES.length},
});

/** Undefined when the model said something else. */
export const parseNeed = (answer: string) => NEEDS.find((need) => answer.trim().toLowerCase().startsWith(need));
