import type {Profile} from 'hermes/kit';
import {voiceSettings} from './settings.ts';

const MODIFIERS = new Map([
  ['control', 'ctrl'],
  ['c', 'ctrl'],
  ['option', 'alt'],
  ['opt', 'alt'],
  ['meta', 'alt'],
]);
/** A key without a modifier is needed for typing, and the chat keeps Ctrl+C and Enter for itself. */
const BINDABLE = /^(?!ctrl\+[cm]$)((shift\+)?(ctrl\+|alt\+){1,2}(\S|space)|f\d\d?|insert|pageup|pagedown)$/;

/** The record key by the chat's name for it, however it was written. */
export function recordKeyOf(profile: Profile): {key: string; problem?: string} {
  const {recordKey} = voiceSettings;
  const written = profile.get(recordKey);
  const key = written
    .trim()
    .toLowerCase()
    .replace(/^\^/, 'ctrl+')
    .replace(/([a-z]+)[\s+-]+(?=\S)/g, (_, name: string) => `${MODIFIERS.get(name) ?? name}+`);
  if (BINDABLE.test(key)) return {key};
  const problem = `${recordKey.key} cannot be "${written}", so ${recordKey.default} records. Use a key such as ctrl+r, alt+v or f5.`;
  return {key: recordKey.default, problem};
}
