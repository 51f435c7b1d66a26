import {briefed, exampleTurns, listingBlock, OVERVIEW_EXAMPLE, overviewBlock} from '../agent/small/prompt.ts';
import {steer} from '../agent/small/steering.ts';
import {type Need, parseNeed, triageRequest} from '../agent/small/triage.ts';
import type {Message} from '../protocol/messages.ts';
import type {ModelRequest} from '../protocol/model.ts';
import type {Entry, Prefix} from '../protocol/sessions.ts';
import {gatherBriefing} from './briefing.ts';
import {noticeOf, recordCall} from './model-calls.ts';
import type {RunScope} from './run-scope.ts';

const BRIEFING = 'small.briefing';
/** A small model that starts to repeat itself would otherwise fill its window, which takes minutes. */
const LONGEST_REPLY_TOKENS = 2048;

/** Saved after the prompt that it is for, so that the transcript holds only the user's words. */
interface Briefing {
  listing: string;
  files: string;
}

/** Prepares the turn that has just begun, and returns what turns each of its requests into one for a small model. */
export async function beginSmallTurn(run: RunScope, prefix: Prefix): Promise<(request: ModelRequest) => ModelRequest> {
  const {session} = run;
  const tools = prefix.tools.map(({name}) => name);
  const prompt = session.entries.findLast((entry) => entry.kind === 'prompt')?.text ?? '';
  const need = tools.length > 0 ? await triage(run, prompt) : 'talk';
  if (need !== 'talk') {
    const {listing: paths, files} = await gatherBriefing(run, prompt);
    const listing = paths && (need === 'list' ? overviewBlock : listingBlock)(paths);
    const kept = new Set(session.messages());
    const earlier = [...briefingsByMessage(session.entries)].filter(([message]) => kept.has(message));
    const isKnown = need !== 'list' && earlier.findLast(([, each]) => each.listing)?.[1].listing === listing;
    await session.append({
      kind: 'data',
      key: BRIEFING,
      value: {listing: isKnown ? '' : listing, files} satisfies Briefing,
    });
  }
  const start = session.entries.length;
  // A newcomer's first question need not wait for the tools and their examples to be read, when the listing answers it.
  const isBare = need === 'list' && session.messages().length === 1;
  const examples = isBare ? OVERVIEW_EXAMPLE : exampleTurns(tools);
  // All that differs between sessions follows the examples, so that the same saved state serves every folder.
  const fixedLength = prefix.sections[0]?.length ?? 0;
  const standing = prefix.system.slice(fixedLength).trim();

  return (request) => {
    const briefings = briefingsByMessage(session.entries);
    const messages = request.messages.map((message, index) => {
      const {listing, files} = briefings.get(message) ?? {};
      const briefing = [index === 0 && standing, listing, files].filter(Boolean).join('\n\n');
      return briefing ? {...message, content: briefed(briefing, message.content)} : message;
    });
    const since = session.entries.slice(start).flatMap((entry) => (entry.kind === 'message' ? [entry.message] : []));
    const choice = steer(tools, {need, prompt, messages: since, wasDenied: session.denied.length > 0});
    return {
      ...request,
      system: prefix.system.slice(0, fixedLength),
      tools: isBare ? [] : request.tools,
      messages: [...examples, ...messages],
      guidance: {...choice, maxTokens: LONGEST_REPLY_TOKENS, sharedMessages: examples.length},
    };
  };
}

async function triage({session, signal}: RunScope, prompt: string): Promise<Need | undefined> {
  const purpose = 'triage';
  const reply = await session.setup.model.generate(triageRequest(prompt), {
    signal,
    purpose,
    sessionId: session.id,
    onEvent(event) {
      const notice = noticeOf(event);
      if (notice) session.notice('warning', notice.code, notice.text);
    },
  });
  await recordCall(session, reply, purpose);
  return parseNeed(reply.message.content);
}

function briefingsByMessage(entries: readonly Entry[]): Map<Message, Briefing> {
  const briefings = new Map<Message, Briefing>();
  let last: Message | undefined;
  for (const entry of entries) {
    if (entry.kind === 'message') last = entry.message;
    if (entry.kind === 'data' && entry.key === BRIEFING && last) briefings.set(last, entry.value as Briefing);
  }
  return briefings;
}
