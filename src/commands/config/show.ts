import {listEntries, listVariables, type ShownEntry} from '../../config/inspect.ts';
import type {FileProfile} from '../../config/profile.ts';
import {HermesCommand} from '../../kit/command.ts';
import {formatTable} from '../../kit/table.ts';
import {oneLine} from '../../kit/text.ts';

const valueCell = (value: unknown) =>
  oneLine(typeof value === 'string' ? value : value === null ? '-' : JSON.stringify(value), 60);

function sourceCell({key, source, variables, description}: ShownEntry): string {
  if (description === null && !key.startsWith('auxiliary.')) return `${source} (not used)`;
  const details = variables.map(({name, source: own}) => (own === source ? name : `${name}: ${own ?? 'not set'}`));
  return details.length > 0 ? `${source} (${details.join(', ')})` : source;
}

export default class ConfigShow extends HermesCommand {
  static override summary = 'List every setting with its value and where that came from.';
  static override description = 'Secrets are masked. With --verbose, each setting is described.';
  static override examples = ['<%= config.bin %> config show', '<%= config.bin %> -p work config show --json'];

  async run() {
    const {flags} = await this.parse(ConfigShow);
    const profile = this.host.profile() as FileProfile;
    const declared = await this.host.settings();
    const settings = listEntries(profile, declared);
    const variables = listVariables(profile);

    const rows = [
      ...settings.map((entry) => [entry.key, valueCell(entry.value), sourceCell(entry), entry.description]),
      ...variables.map(({key, value, source}) => [key, valueCell(value), source, '']),
    ];
    const columns = ['key', 'value', 'source', 'description'].slice(0, flags.verbose ? 4 : 3);
    this.log(`Profile ${profile.name}, in ${profile.home}\n`);
    this.log(
      await formatTable(
        columns,
        rows.map((row) => row.slice(0, columns.length)),
      ),
    );
    for (const error of new Set(settings.map((entry) => entry.error))) if (error) this.note(`Warning: ${error}`);
    return {profile: profile.name, config_path: profile.configPath, env_path: profile.envPath, settings, variables};
  }
}
