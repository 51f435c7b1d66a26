import {checkProfile} from '../../config/check.ts';
import {readHomeText} from '../../config/config-file.ts';
import {configPathOf, requireProfile} from '../../config/location.ts';
import {protectNewSecrets} from '../../config/writer.ts';
import {HermesCommand} from '../../kit/command.ts';
import {editFile} from '../../kit/editor.ts';

export default class ConfigEdit extends HermesCommand {
  static override summary = 'Open config.yaml in $VISUAL or $EDITOR, then check it.';
  static override examples = ['<%= config.bin %> config edit', 'EDITOR="code --wait" <%= config.bin %> config edit'];
  static override needsConfig = false;

  async run() {
    await this.parse(ConfigEdit);
    const path = configPathOf(requireProfile(this.host.location).home);
    const before = readHomeText(path);
    await editFile(path, this.host.env);
    protectNewSecrets(path, before, readHomeText(path));
    const warnings = await checkProfile(this.host, (warning) => this.note(warning));
    this.log(`${path} has no errors.`);
    return {path, warnings};
  }
}
