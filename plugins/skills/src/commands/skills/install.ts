import {Args, Flags} from '@oclif/core';
import {confirm, withSpinner} from 'hermes/kit';
import {formatBytes, oneLine} from 'hermes/shared';
import {type Fetched, fetchSkill} from '../../hub/fetch.ts';
import {destinationOf, installSkill, renamed} from '../../hub/install.ts';
import {checkName} from '../../library/document.ts';
import {categoryFlag, SkillsCommand, yesFlag} from '../../skills-command.ts';

export default class SkillsInstall extends SkillsCommand {
  static override summary = 'Install a skill from a folder or a git repository.';
  static override examples = [
    '<%= config.bin %> skills install owner/repo/skills/pdf',
    '<%= config.bin %> skills install https://example.com/team/skills.git#deploy --yes',
    '<%= config.bin %> skills install ./my-skill --category ops',
  ];
  static override args = {
    source: Args.string({
      description: 'A folder, a git URL with an optional #path, or owner/repo/path.',
      required: true,
    }),
  };
  static override flags = {
    name: Flags.string({summary: 'Install it under this name.'}),
    category: categoryFlag,
    force: Flags.boolean({summary: 'Replace a skill of the same name.'}),
    yes: yesFlag,
  };

  async run() {
    const {args, flags} = await this.parse(SkillsInstall);
    const name = flags.name === undefined ? undefined : checkName(flags.name);
    const found = await withSpinner(`Fetching ${args.source}`, () =>
      fetchSkill(this.library, args.source, process.cwd()),
    );
    const skill = renamed(found, name ?? found.meta.name);
    const {skills, problems} = await this.inventory();
    const own = {skills: skills.filter(({place}) => place !== 'project'), problems};
    const {folder, replaced} = destinationOf(this.library, own, skill.meta.name, flags);
    this.show(skill, `${folder}${replaced ? ', replacing what is there' : ''}`);
    if (!(await confirm(`Install ${skill.meta.name}?`, flags))) return {installed: false};
    const installed = await installSkill(this.library, skill, flags);
    this.log(`Installed ${installed.name} in ${installed.path}`);
    return {installed: true, ...installed};
  }

  private show({meta, tree, identifier}: Fetched, destination: string): void {
    this.note(`${meta.name}: ${meta.description}\nFrom: ${identifier}\nTo:   ${destination}`);
    if (meta.variables) this.note(`Asks for: ${meta.variables.map(({name}) => name).join(', ')}`);
    for (const [path, {bytes, mode}] of tree) {
      this.note(`  ${oneLine(path, 200)} (${formatBytes(bytes.length)}${mode & 0o100 ? ', executable' : ''})`);
    }
  }
}
