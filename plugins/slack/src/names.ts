import {errorCode, errorMessage} from 'hermes/shared';
import {channelName} from './channels.ts';
import type {Slack} from './client.ts';
import {isMissingScope} from './errors.ts';

async function userName(slack: Slack, id: string): Promise<string | undefined> {
  const {user} = await slack.read((web) => web.users.info({user: id}));
  return user?.profile?.display_name || user?.real_name || user?.name;
}

/** The names of users and channels by id. One that cannot be looked up is left out, and shows as its id. */
export async function lookUpNames(slack: Slack, ids: Iterable<string>): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  let mayReadUsers = true;
  for (const id of new Set(ids)) {
    try {
      const name = /^[UW]/.test(id) ? mayReadUsers && (await userName(slack, id)) : await channelName(slack, id);
      if (name) names.set(id, name);
    } catch (error) {
      if (isMissingScope(error)) {
        mayReadUsers = false;
        slack.warn(`People are shown by their ids. ${errorMessage(error)}`);
      } else if (!['slack_failed', 'slack_channel_not_found'].includes(errorCode(error) ?? '')) throw error;
    }
  }
  return names;
}
