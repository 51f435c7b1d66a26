import {closest, UsageError} from 'hermes/kit';
import {errorMessage, oneLine} from 'hermes/shared';
import type {Slack} from './client.ts';
import {channelNotFound, isMissingScope} from './errors.ts';
import {plainText} from './plain-text.ts';

export interface Channel {
  id: string;
  name: string;
  is_private: boolean;
  is_member: boolean;
  topic: string;
}

/** A channel, or a thread in it. `name` is null for a direct message, and when the app may not look it up. */
export interface Place {
  id: string;
  name: string | null;
  thread: string | null;
}

const CHANNEL_ID = /^[CGD][A-Z0-9]{8,}$/;
const PERSON = /^(@|[UW](?=.*\d)[A-Z0-9]{8,}$)/;
const TS = /^\d{10}\.\d{6}$/;

export const labelOf = ({id, name}: Place) => (name ? `#${name}` : id);

async function* channelsOf(slack: Slack, types: string): AsyncGenerator<Channel> {
  const pages = slack.pages((web, cursor) =>
    web.conversations.list({types, exclude_archived: true, limit: 999, cursor}),
  );
  for await (const {channels = []} of pages) {
    for (const {id = '', name = '', is_private = false, is_member = false, topic} of channels) {
      yield {id, name, is_private, is_member, topic: plainText(topic?.value ?? '')};
    }
  }
}

/** The two kinds need a scope each, and an app may well have only the first. */
async function* allChannels(slack: Slack): AsyncGenerator<Channel> {
  yield* channelsOf(slack, 'public_channel');
  try {
    yield* channelsOf(slack, 'private_channel');
  } catch (error) {
    if (!isMissingScope(error)) throw error;
    slack.warn(`Private channels are left out. ${errorMessage(error)}`);
  }
}

export async function listChannels(slack: Slack): Promise<Channel[]> {
  const channels: Channel[] = [];
  for await (const channel of allChannels(slack)) channels.push(channel);
  return channels.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** A link to a reply names its thread in the query. */
function parseLink(text: string): {id: string; thread: string | undefined} | undefined {
  if (!/^https?:\/\//i.test(text)) return undefined;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const [, id, seconds, micros] =
    url?.pathname.match(/^\/(?:archives|client\/\w+)\/([CGD][A-Z0-9]+)(?:\/p(\d{10})(\d{6}))?\/?$/) ?? [];
  if (id) return {id, thread: url?.searchParams.get('thread_ts') ?? (seconds && `${seconds}.${micros}`)};
  throw new UsageError('invalid_link', `${oneLine(text, 200)} is not a link to a Slack channel or message.`, {
    suggestion: 'Use "Copy link" on the message.',
  });
}

export async function channelName(slack: Slack, id: string): Promise<string | null> {
  try {
    return (await slack.read((web) => web.conversations.info({channel: id}), id)).channel?.name ?? null;
  } catch (error) {
    if (isMissingScope(error)) return null;
    throw error;
  }
}

/** Refuses, without asking Slack, what can name no channel. */
export function checkChannel(reference: string): void {
  if (/^[#＃]?$/.test(reference)) {
    throw new UsageError('no_channel', 'No Slack channel is named.', {
      suggestion: 'Give its name, such as ops, or for a scheduled job slack:#ops.',
    });
  }
  if (PERSON.test(reference)) {
    throw new UsageError('no_channel', `${oneLine(reference, 80)} is a person, not a channel.`, {
      suggestion: "Hermes opens no direct messages. Give a channel's name, such as ops.",
    });
  }
}

async function findChannel(slack: Slack, reference: string): Promise<Omit<Place, 'thread'>> {
  if (CHANNEL_ID.test(reference)) return {id: reference, name: await channelName(slack, reference)};
  checkChannel(reference);
  const wanted = reference
    .replace(/^[#＃]/, '')
    .normalize()
    .toLowerCase();

  const names: string[] = [];
  for await (const {id, name} of allChannels(slack)) {
    if (name === wanted) return {id, name};
    names.push(name);
  }
  throw channelNotFound(`#${oneLine(wanted, 80)}`, closest(wanted, names));
}

/** `channel` is a name, an id or a link, and `thread` a message's ts or link. */
export async function findPlace(slack: Slack, channel: string, thread?: string): Promise<Place> {
  const link = parseLink(channel.trim());
  const threadLink = thread ? parseLink(thread.trim()) : undefined;
  const ts = threadLink?.thread ?? (thread?.trim() || link?.thread) ?? null;
  if (ts !== null && !TS.test(ts)) {
    throw new UsageError('invalid_thread', `${oneLine(ts, 200)} does not name a message.`, {
      suggestion: 'Give its link, or a ts such as 1798182000.000100.',
    });
  }
  const place = {...(await findChannel(slack, link?.id ?? channel.trim())), thread: ts};
  if (threadLink && threadLink.id !== place.id) {
    throw new UsageError('invalid_thread', `That thread is not in ${labelOf(place)}.`, {
      suggestion: 'Give the link in place of the channel.',
    });
  }
  return place;
}
