import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {Flags} from '@oclif/core';
import {decodeText} from 'hermes/shared';
import {createSkill} from '../../library/changes.ts';
import {categoryFlag, nameArg, SkillsCommand} from '../../skills-command.ts';

const template = (name: string, description = `Use when the user asks for ${name.replaceAll('-', ' ')}.`) => `---
name: ${name}
description: ${JSON.stringify(description)}
---

# ${name}

Write the steps here: what to do, in which order, and how to tell that it worked.
`;

export default class SkillsCreate extends SkillsCommand {
  static override summary = 'Start a skill of your own.';
  static override examples = [
    '<%= config.bin %> skills create release --description "Publish a new version of this package"',
    '<%= config.bin %> skills create release --file notes/release.md',
  ];
  static override args = {name: nameArg};
  static override flags = {
    description: Flags.string({char: 'd', summary: 'When the agent should use it.', exclusive: ['file']}),
    file: Flags.file({summary: 'Take SKILL.md from this file.', exists: true}),
    category: categoryFlag,
  };

  async run() {
    const {args, flags} = await this.parse(SkillsCreate);
    // The file may be a pipe, such as /dev/stdin.
    const content = flags.file
      ? decodeText(readFileSync(flags.file)).replace(/\r\n?/g, '\n')
      : template(args.name, flags.description);
    const created = await createSkill(this.library, content, {name: args.name, category: flags.category});
    this.log(`Created ${join(created.path, 'SKILL.md')}`);
    return created;
  }
}
