import {groupDigits, oneLine, plural} from '../kit/text.ts';
import type {SessionReport} from './sessions.ts';
import type {UnsupportedSetting} from './unsupported.ts';

export interface MigrationReport {
  profile: string;
  dry_run: boolean;
  sessions: SessionReport | null;
  unsupported_settings: UnsupportedSetting[];
  unsupported_plugins: {name: string; path: string}[];
  /** The other profiles that have a `state.db`. */
  other_profiles: string[];
}

const REASONS: Record<string, string> = {
  continued_here: 'changed in both programs; the version here is kept',
  in_use: 'open in a running Hermes; migrate again when it has ended',
  id_taken: 'a session made here has the same id',
};

/** With `listDefaults`, untouched settings are named instead of counted. */
export function describeMigration(report: MigrationReport, {listDefaults}: {listDefaults: boolean}): string {
  const {unsupported_settings: settings, unsupported_plugins: plugins} = report;
  const ignored = settings.filter(({problem}) => problem === null);
  const keys = (changed: boolean) => ignored.filter((setting) => setting.changed === changed).map(({key}) => key);
  const untouched = keys(false);
  const defaults = `Hermes ignores ${plural(untouched.length, 'setting')} that you left at Hermes Agent's default`;
  return [
    describeSessions(report),
    list('Skipped', report.sessions?.skipped.map(({id, status}) => `${id}: ${REASONS[status]}`) ?? []),
    list(
      'Values that Hermes refuses',
      settings.flatMap(({problem}) => problem ?? []),
    ),
    list('Settings of yours that Hermes ignores', keys(true)),
    listDefaults ? list(defaults, untouched) : untouched.length > 0 && `${defaults} (--verbose lists them).`,
    list(
      'Python plugins and gateway hooks, which Hermes does not run',
      plugins.map(({name, path}) => `${name} (${path})`),
    ),
    list(
      'Other profiles have sessions of their own',
      report.other_profiles.map((name) => `hermes -p ${name} migrate`),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeSessions({sessions, dry_run, profile}: MigrationReport): string {
  if (!sessions) return `Profile ${profile} has no state.db, so there are no sessions to import.`;
  const others = Object.entries({
    [dry_run ? 'to update' : 'updated']: sessions.updated,
    'already here': sessions.unchanged,
    'deleted here earlier': sessions.deleted_here,
  }).flatMap(([what, count]) => (count ? `; ${groupDigits(count)} ${what}` : []));
  const verb = dry_run ? 'Would import' : 'Imported';
  return `${verb} ${plural(sessions.imported, 'session')} from ${sessions.path}${others.join('')}.`;
}

function list(heading: string, lines: string[]): string | false {
  return lines.length > 0 && [`${heading}:`, ...lines.map((line) => oneLine(line, 500))].join('\n  ');
}
