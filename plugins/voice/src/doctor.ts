import type {DoctorEvent, Finding, PluginApi} from 'hermes/kit';
import {PURPOSES, voiceOf} from './voice.ts';

/** Adds a check to `hermes doctor` for each direction that `config.yaml` has settings for. */
export function diagnose(api: PluginApi, {add}: DoctorEvent): void {
  for (const direction of ['stt', 'tts'] as const) {
    if (api.profile.read(direction) === undefined) continue;
    async function run(): Promise<Finding> {
      const {name, status, detail} = await (await voiceOf(api)).status(direction);
      if (status !== 'unavailable') return {status: 'ok', message: `${name}, ${status} (${detail}).`};
      return {status: 'warning', message: detail, remedy: 'See `hermes voice providers`.'};
    }
    add({name: PURPOSES[direction].toLowerCase(), run});
  }
}
