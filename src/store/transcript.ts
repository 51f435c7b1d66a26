import type {TimeZone} from '../kit/dates.ts';
import {alignColumns} from '../kit/table.ts';
import {oneLine} from '../kit/text.ts';
import type {Image, Message} from '../protocol/messages.ts';
import type {SessionInfo, StoredEntry} from '../protocol/sessions.ts';

/** A message as `--json` and JSONL print it. Absent fields are left out. */
export interface TranscriptMessage {
  id: number;
  created_at: string;
  role: Message['role'];
  content: string;
  reasoning?: string | undefined;
  tool_calls?: {id: string; type: 'function'; function: {name: string; arguments: string}}[] | undefined;
  tool_call_id?: string;
  tool_name?: string;
  is_error?: boolean;
  images?: {media_type: string; data: string}[] | undefined;
}

export interface Transcript extends SessionInfo {
  messages: TranscriptMessage[];
}

export function toTranscript(session: SessionInfo, entries: readonly StoredEntry[]): Transcript {
  const messages = entries.flatMap((entry) =>
    entry.kind === 'message' ? [{id: entry.id, created_at: entry.createdAt, ...publicFields(entry.message)}] : [],
  );
  return {...session, messages};
}

function publicFields(message: Message): Omit<TranscriptMessage, 'id' | 'created_at'> {
  const {role, content} = message;
  const images = (list?: Image[]) => list?.map(({mediaType, data}) => ({media_type: mediaType, data}));
  if (role === 'user') return {role, content, images: images(message.images)};
  if (role === 'tool') {
    const {toolCallId, toolName, isError = false} = message;
    return {
      role,
      content,
      tool_call_id: toolCallId,
      tool_name: toolName,
      is_error: isError,
      images: images(message.images),
    };
  }
  const calls = message.toolCalls?.map((call) => ({
    id: call.id,
    type: 'function' as const,
    function: {name: call.name, arguments: call.arguments},
  }));
  return {role, content, reasoning: message.reasoning, tool_calls: calls};
}

/** For a terminal. Text is indented, so that none of it can pass for a heading. */
export function toPlainText(transcript: Transcript, zone: TimeZone): string {
  const facts = alignColumns(factsOf(transcript, zone).map(([name, value]) => [name, oneLine(value, 500)]));
  const messages = transcript.messages.map((message) => {
    const parts = partsOf(message).join('\n');
    return `${speakerOf(message)}  ${zone.format(message.created_at)}\n${parts.replace(/^(?=.)/gm, '  ')}`;
  });
  return [facts, ...messages].join('\n\n');
}

/** Text is fenced, so that a viewer neither runs its HTML nor fetches its images. */
export function toMarkdown(transcript: Transcript, zone: TimeZone): string {
  const facts = factsOf(transcript, zone).map(([name, value]) => `- ${name}: ${escapeMarkdown(value)}`);
  const messages = transcript.messages.flatMap((message) => [
    `## ${escapeMarkdown(speakerOf(message))}`,
    ...partsOf(message).map(fenced),
  ]);
  const heading = `# ${escapeMarkdown(transcript.title ?? transcript.id)}`;
  return `${[heading, facts.join('\n'), ...messages].join('\n\n')}\n`;
}

function factsOf(session: SessionInfo, zone: TimeZone): [name: string, value: string][] {
  const facts: [string, string][] = [
    ['Session', session.id],
    ['Title', session.title ?? ''],
    ['Started', zone.format(session.created_at)],
    ['Source', session.source],
    ['Folder', session.cwd],
    ['Model', `${session.model} (${session.provider})`],
    ['Tokens', `${session.input_tokens} in, ${session.output_tokens} out`],
  ];
  return facts.filter(([, value]) => value !== '');
}

function speakerOf({role, tool_name = '', is_error}: TranscriptMessage): string {
  if (role === 'tool') return `${is_error ? 'Error' : 'Result'} of ${oneLine(tool_name, 100)}`;
  return role === 'user' ? 'User' : 'Assistant';
}

function partsOf({content, images = [], tool_calls = []}: TranscriptMessage): string[] {
  return [
    content.trimEnd(),
    ...images.map((image) => `[${image.media_type}]`),
    ...tool_calls.map((call) => `→ ${call.function.name} ${call.function.arguments}`),
  ].filter(Boolean);
}

function escapeMarkdown(text: string): string {
  return oneLine(text, 500).replace(/[\\`*[\]<>&#~]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&');
}

function fenced(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}text\n${text}\n${fence}`;
}
