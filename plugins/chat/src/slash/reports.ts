import type {Config} from '@oclif/core';
import type {PluginApi, PluginSession} from 'hermes/kit';
import {alignColumns, plural} from 'hermes/shared';
import {chatSettings} from '../settings.ts';

const SECRET_KEY = /key|token$|secret|passw|auth|headers|^env$/i;

const withoutSecrets = (key: string, value: unknown) => (SECRET_KEY.test(key) && value ? '(hidden)' : value);

export function showConfig(key: string, {profile, mask}: PluginApi, session: PluginSession): string {
  if (key) {
    const value = profile.read(key);
    if (value === undefined) return `config.yaml does not set ${key}.`;
    const shown = key.split('.').reduce<unknown>((inner, part) => withoutSecrets(part, inner), value);
    return mask(`${key}: ${JSON.stringify(shown, withoutSecrets, 2)}`);
  }
  const {busyMode, showReasoning, toolProgress, clarifyTimeout} = chatSettings;
  const rows = alignColumns([
    ['File', profile.configPath],
    ['Model', `${session.model} (${session.provider})`],
    ['Toolsets', session.toolsets.join(', ')],
    ...[busyMode, showReasoning, toolProgress, clarifyTimeout].map(
      (setting) => [setting.key, String(profile.get(setting))] as const,
    ),
  ]);
  return `${rows}\n\nChange one with: hermes config set KEY VALUE`;
}

export function debugReport(
  api: PluginApi,
  config: Pick<Config, 'userAgent' | 'getPluginsList'>,
  session: PluginSession,
): string {
  const {TERM = '?', TERM_PROGRAM = '', COLORTERM = ''} = process.env;
  const size = `${process.stderr.columns}×${process.stderr.rows}`;
  const plugins = config.getPluginsList().filter(({type}) => type !== 'core');
  const report = alignColumns([
    ['Hermes', config.userAgent],
    ['Terminal', [TERM, TERM_PROGRAM, COLORTERM, size].filter(Boolean).join(' ')],
    ['Profile', `${api.profile.name} (${api.profile.home})`],
    ['Session', `${session.session_id}, ${plural(session.messages().length, 'message')}`],
    ['Model', `${session.model} (${session.provider}), window ${session.context_window ?? 'unknown'}`],
    ['Permissions', session.permissions],
    ['Tools', session.tools.join(', ')],
    ['Your plugins', plugins.map(({name, version}) => `${name} ${version}`).join(', ') || 'none'],
    ['Warnings', api.profile.warnings.join(' ') || 'none'],
  ]);
  return api.mask(`${report}\n\nNothing was sent anywhere.`);
}
