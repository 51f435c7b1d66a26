import {Args, Flags} from '@oclif/core';
import {pluginSettings} from '../../cli/settings.ts';
import {assign} from '../../config/assign.ts';
import {settingsFor} from '../../config/catalogue.ts';
import {unknownDisabled} from '../../config/disabled-names.ts';
import {referencedVariables} from '../../config/expand.ts';
import type {FileProfile} from '../../config/profile.ts';
import {HermesCommand} from '../../kit/command.ts';
import {shortPluginName} from '../../kit/plugins.ts';
import {UsageError} from '../../protocol/errors.ts';
import {agentSettings} from '../../runtime/settings.ts';

export default class ConfigSet extends HermesCommand {
  static override summary = 'Change one key of config.yaml, or one variable of .env.';
  static override examples = [
    '<%= config.bin %> config set model.default qwen3',
    '<%= config.bin %> config set OPENROUTER_API_KEY sk-or-example',
    `<%= config.bin %> config set approvals.deny '["git push*", "sudo *"]'`,
  ];
  static override args = {
    key: Args.string({required: true, description: 'A dotted key, or a VARIABLE in capitals.'}),
    value: Args.string({required: true, description: 'Put -- before a value that starts with a dash.'}),
  };
  static override flags = {force: Flags.boolean({summary: 'Save a key or a name that Hermes does not know.'})};

  async run() {
    const {args, flags} = await this.parse(ConfigSet);
    const settings = await settingsFor(this.host, args.key);
    const result = await assign(this.host.profile() as FileProfile, settings, args.key, args.value, {
      force: flags.force,
      vet: (key, value) => this.#requireKnownNames(key, value),
    });
    this.log(`Set ${result.key} in ${result.path}.`);
    for (const note of result.notes) this.note(note);
    return result;
  }

  /** A name that a list which disables does not know would switch nothing off. */
  async #requireKnownNames(key: string, value: unknown): Promise<void> {
    const list = key.replace(/\.\d+$/, '');
    const names = [value]
      .flat()
      .map(String)
      .filter((name) => referencedVariables(name).length === 0);
    let problems: string[] = [];
    if (list === agentSettings.disabledToolsets.key || list === agentSettings.disabledTools.key) {
      const known = await (await this.host.runtime()).request('tools.list', {});
      problems = unknownDisabled(list, names, known, this.host.profile());
    } else if (list === pluginSettings.disabled.key) {
      const known = (await this.host.plugins()).map(({name}) => name);
      const unknown = names.filter((name) => !known.includes(shortPluginName(name)));
      problems = unknown.map((name) => `${list} has "${name}", which is no plugin in \`hermes plugins list\`.`);
    }
    if (problems.length > 0)
      throw new UsageError('invalid_setting', problems.join('\n'), {suggestion: 'Nothing was changed.'});
  }
}
