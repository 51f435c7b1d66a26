import {existsSync} from 'node:fs';
import {dirname, join} from 'node:path';
import type {PluginApi, Profile} from 'hermes/kit';
import {jsonFile, objectOrEmpty, startHermes} from 'hermes/shared';
import {settings} from './settings.ts';

/** `skills/.curator_state`. Fields that other programs add are kept. */
export interface State {
  last_run_at: string | null;
  last_run_summary: string | null;
  paused: boolean;
  run_count: number;
}

const statePath = ({home}: Profile) => join(home, 'skills', '.curator_state');

const stateFile = (profile: Profile) =>
  jsonFile<State>(statePath(profile), {
    parse: (data) => ({last_run_at: null, last_run_summary: null, paused: false, run_count: 0, ...objectOrEmpty(data)}),
    damaged: {code: 'damaged_record', suggestion: 'Repair the file, or delete it to restart the clock.'},
  });

export const readState = (profile: Profile) => stateFile(profile).read();

/** Returns whether `change` had anything to change. */
export function changeState(profile: Profile, change: (state: State) => Partial<State> | undefined): Promise<boolean> {
  return stateFile(profile).change((state) => {
    const changes = change(state);
    return changes && {...state, ...changes};
  });
}

/** In milliseconds. Undefined when the curator is off or paused, or its clock has not started. */
export function nextRun(profile: Profile, {paused, last_run_at}: State): number | undefined {
  const last = Date.parse(last_run_at ?? '');
  if (paused || !profile.get(settings.enabled) || Number.isNaN(last)) return undefined;
  // A run that is dated in the future was made before the clock was corrected, and says nothing of when.
  if (last > Date.now()) return Date.now() - 1;
  return last + profile.get(settings.intervalHours) * 3_600_000;
}

/** Leaves the run to a process of its own, which nothing waits for. The first check only starts the clock. */
export async function startIfDue(api: PluginApi): Promise<void> {
  const {profile} = api;
  const isDue = (state: State) => !state.paused && (nextRun(profile, state) ?? 0) <= Date.now();
  const state = readState(profile);
  if (!isDue(state) || !existsSync(dirname(statePath(profile)))) return;
  const isFirst = nextRun(profile, state) === undefined;
  const summary = isFirst ? null : 'An automatic run has not finished. `hermes curator run` shows any error.';
  // Of several sessions that end together, the one that moves the clock starts the run.
  const claim = {last_run_at: new Date().toISOString(), last_run_summary: summary};
  const isClaimed = await changeState(profile, (current) => (isDue(current) ? claim : undefined));
  if (!isClaimed || isFirst || !(await api.service('skills'))) return;
  const place = {cwd: profile.home, env: profile.hermesEnv()};
  await startHermes(api.hermesCommand, [`--profile=${profile.name}`, 'curator', 'run'], place).catch((error) =>
    api.warn(`The curator could not start: ${error.message}`),
  );
}
