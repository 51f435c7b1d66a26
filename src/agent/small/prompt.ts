import {type Message, SILENT_SUCCESS} from '../../protocol/messages.ts';

const IDENTITY = "You are Hermes, an assistant in the user's terminal. Be brief.";

const GUIDANCE = `You work in the user's folder with tools. Do the task yourself, one call at a time. \
Never guess what a file holds or a command prints. When the task is done, say what you found or changed.`;

export const smallSystemPrompt = (tools: readonly string[]) =>
  tools.length > 0 ? `${IDENTITY}\n${GUIDANCE}` : IDENTITY;

/** How a request is put to a small model: first what it would otherwise have to look up. */
export const briefed = (briefing: string, request: string) =>
  briefing ? `${briefing}\n\nRequest: ${request}` : request;

export const listingBlock = (listing: string) => `Files in this folder:\n${listing}`;

/** For a question about the folder itself, only its own entries. */
export const overviewBlock = (listing: string) =>
  listingBlock([...new Set(listing.split('\n').map((path) => path.replace(/\/.*/, '/')))].join('\n'));

/** Without an example, a small model invents a description of each file. */
export const OVERVIEW_EXAMPLE: Message[] = [
  {role: 'user', content: briefed(listingBlock('app/\nnotes.txt\nphotos/\nrun.sh\n.config/'), 'What do we have here?')},
  {role: 'assistant', content: 'This folder holds app/, notes.txt, photos/, run.sh and .config/.'},
];

export const fileBlock = (path: string, text: string) => `Content of ${path}:\n${text}`;

interface Example {
  briefing: string[];
  request: string;
  tool: string;
  args: Record<string, string>;
  result: string;
  answer: string;
}

/** A small model copies what it has seen done far better than it follows what it is told. */
const EXAMPLES: Example[] = [
  {
    briefing: [listingBlock('lib/mail.py\nlib/queue.py\nrun.py')],
    request: 'Where is MAX_RETRIES set?',
    tool: 'terminal',
    args: {command: 'grep -rn "MAX_RETRIES" .'},
    result: './run.py:8:for n in range(MAX_RETRIES):\n./lib/queue.py:3:MAX_RETRIES = 5',
    answer: 'It is set to 5 in lib/queue.py, line 3.',
  },
  {
    briefing: [fileBlock('style.css', 'h1 {\n  color: red;\n  margin: 0;\n}')],
    request: 'Make the heading in style.css blue.',
    tool: 'patch',
    args: {path: 'style.css', old_string: 'color: red;', new_string: 'color: blue;'},
    result: 'Patched style.css: line 2.',
    answer: 'I changed the colour of h1 to blue.',
  },
  {
    briefing: [fileBlock('report.py', 'import sales\nprint(sales.total())')],
    request: 'I need the output of report.py in a new folder named out.',
    tool: 'terminal',
    args: {command: 'mkdir -p out && python3 report.py > out/report.txt'},
    result: SILENT_SUCCESS,
    answer: 'I saved it as out/report.txt.',
  },
  {
    briefing: [listingBlock('april.csv\nindex.html\nmay.csv')],
    request: 'Compress the .csv files.',
    tool: 'terminal',
    args: {command: 'gzip *.csv'},
    result: SILENT_SUCCESS,
    answer: 'I compressed them with gzip.',
  },
];

/** The worked examples as real turns, for the tools that the session has. */
export function exampleTurns(tools: readonly string[]): Message[] {
  const usable = EXAMPLES.filter(({tool}) => tools.includes(tool));
  return usable.flatMap(({briefing, request, tool, args, result, answer}, index): Message[] => {
    const id = `example0${index}`;
    return [
      {role: 'user', content: briefed(briefing.join('\n\n'), request)},
      {role: 'assistant', content: '', toolCalls: [{id, name: tool, arguments: JSON.stringify(args)}]},
      {role: 'tool', toolCallId: id, toolName: tool, content: result},
      {role: 'assistant', content: answer},
    ];
  });
}
