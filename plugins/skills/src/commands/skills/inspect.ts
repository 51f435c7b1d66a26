import {Args} from '@oclif/core';
import {withSpinner} from 'hermes/kit';
import {alignColumns, decodeText} from 'hermes/shared';
import {fetchSkill} from '../../hub/fetch.ts';
import {findSkill} from '../../library/lookup.ts';
import {documentIn} from '../../library/tree.ts';
import {view} from '../../methods.ts';
import {SkillsCommand} from '../../skills-command.ts';

export default class SkillsInspect extends SkillsCommand {
  static override summary = 'Show a skill of yours, or one that you could install.';
  static override examples = [
    '<%= config.bin %> skills inspect find-the-bug',
    '<%= config.bin %> skills inspect owner/repo/skills/pdf',
  ];
  static override args = {name: Args.string({description: 'A name, or a source as for install.', required: true})};

  async run() {
    const {name} = (await this.parse(SkillsInspect)).args;
    const isSource = name.includes('/') && !findSkill((await this.inventory()).skills, name);
    const skill = isSource ? await this.preview(name) : await view(this.library, {name, cwd: process.cwd()});
    const {content, ...facts} = skill;
    const rows = Object.entries(facts).flatMap(([key, value]) => {
      const text = Array.isArray(value) ? value.join(', ') : String(value ?? '');
      return text ? [[`${key.replaceAll('_', ' ')}:`, text]] : [];
    });
    this.log(alignColumns(rows));
    this.log(`\n${content.trimEnd()}`);
    return skill;
  }

  private async preview(text: string) {
    const fetching = () => fetchSkill(this.library, text, process.cwd());
    const {meta, tree, source, identifier} = await withSpinner(`Fetching ${text}`, fetching);
    return {
      name: meta.name,
      description: meta.description,
      source,
      identifier,
      required_variables: meta.variables?.map(({name}) => name) ?? [],
      files: [...tree.keys()],
      content: decodeText(tree.get(documentIn(tree) ?? '')?.bytes ?? Buffer.alloc(0)),
    };
  }
}
