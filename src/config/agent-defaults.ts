import {createHash} from 'node:crypto';
import RELEASES from './agent-defaults.json' with {type: 'json'};
import {isAgentKey} from './agent-keys.ts';
import {type Section, splitKey, valueAt} from './keys.ts';

const digest = (value: unknown, length: number) =>
  createHash('sha256')
    .update(JSON.stringify([value]))
    .digest('hex')
    .slice(0, length);

/** A hash of the key, then one of its value. */
export const fingerprint = (data: Section, key: string) =>
  `${digest(key, 7)}:${digest(valueAt(data, splitKey(key)), 5)}`;

/** Recognises Hermes Agent's keys, and their default values. */
export function agentDefaults() {
  const fingerprints = new Set(Object.values(RELEASES).flatMap((release) => release.split(' ')));
  const keys = new Set([...fingerprints].map((pair) => pair.split(':')[0]));
  return {
    hasKey: (key: string) => keys.has(digest(key.replace(/\.\d+$/, ''), 7)) || isAgentKey(splitKey(key)),
    isUntouched: (data: Section, key: string) => fingerprints.has(fingerprint(data, key)),
  };
}
