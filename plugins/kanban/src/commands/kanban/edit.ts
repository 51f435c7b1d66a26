import {Flags} from '@oclif/core';
import {editTask} from '../../board/edit.ts';
import {invalid} from '../../board/fields.ts';
import {KanbanCommand, taskArg} from '../../cli/command.ts';
import {fieldFlags, fieldsOf, handoffFlags, parseMetadata} from '../../cli/flags.ts';

export default class Edit extends KanbanCommand {
  static override summary = 'Change a task. An empty value clears a field.';
  static override examples = [
    '<%= config.bin %> kanban edit t_3fa9 --priority 5 --label urgent',
    '<%= config.bin %> kanban edit t_3fa9 --due none --verify ""',
  ];
  static override args = {id: taskArg};
  static override flags = {
    title: Flags.string({summary: 'What is to be done.', helpValue: 'TEXT'}),
    ...fieldFlags,
    'remove-label': Flags.string({summary: 'Take a label off. Repeatable.', helpValue: 'NAME', multiple: true}),
    ...handoffFlags,
  };

  async run() {
    const {args, flags} = await this.parse(Edit);
    const edit = {
      ...fieldsOf(flags, this.zone),
      title: flags.title,
      addLabels: flags.label,
      removeLabels: flags['remove-label'],
      result: flags.result,
      summary: flags.summary,
      metadata: parseMetadata(flags.metadata),
    };
    if (Object.values(edit).every((value) => value === undefined)) {
      throw invalid('No change was given.', 'See `hermes kanban edit --help` for the fields.');
    }
    const task = await editTask(await this.board(flags), args.id, edit);
    this.log(`Edited ${task.id}`);
    return task;
  }
}
