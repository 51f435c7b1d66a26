import {Args, Flags} from '@oclif/core';
import {createTask} from '../../board/create.ts';
import {workerMayNot} from '../../board/edit.ts';
import {KanbanCommand} from '../../cli/command.ts';
import {fieldFlags, fieldsOf} from '../../cli/flags.ts';

export default class Create extends KanbanCommand {
  static override summary = 'Add a task.';
  static override examples = [
    '<%= config.bin %> kanban create "Write the release notes" --label docs --due friday',
    '<%= config.bin %> kanban create "Fix the parser" --assignee default --workspace worktree --verify "npm test"',
  ];
  static override args = {title: Args.string({description: 'What is to be done.', required: true})};
  static override flags = {
    ...fieldFlags,
    parent: Flags.string({summary: 'A task that must finish first. Repeatable.', helpValue: 'ID', multiple: true}),
    triage: Flags.boolean({summary: 'Keep it out of the queue until someone moves it.', exclusive: ['initial-status']}),
    'initial-status': Flags.option({options: ['blocked', 'running'] as const})({
      summary: 'blocked holds it for a person; running queues it, as usual.',
    }),
    'idempotency-key': Flags.string({summary: 'If a task has this key, return that one.', helpValue: 'KEY'}),
    'created-by': Flags.string({summary: 'Who is asking.', helpValue: 'NAME'}),
  };

  async run() {
    const {args, flags} = await this.parse(Create);
    const fields = fieldsOf(flags, this.zone);
    const board = await this.board(flags);
    // Only the tool puts the command before the permission policy.
    if (board.worker && flags.verify) throw workerMayNot('store a check except through kanban_create');
    const {task, created} = await createTask(board, {
      ...fields,
      title: args.title,
      labels: flags.label,
      parents: flags.parent,
      status: flags.triage ? 'triage' : flags['initial-status'] === 'blocked' ? 'blocked' : undefined,
      idempotency_key: flags['idempotency-key'],
      created_by: flags['created-by'],
    });
    this.log(`Created ${task.id}  (${task.status}, assignee=${task.assignee ?? '-'})`);
    if (!created) this.remark('It was made earlier with the same idempotency key, and is unchanged.');
    return task;
  }
}
