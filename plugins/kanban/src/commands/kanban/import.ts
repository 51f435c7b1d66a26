import {Args, Flags} from '@oclif/core';
import {UsageError} from 'hermes/kit';
import {oneLine, plural} from 'hermes/shared';
import {KanbanCommand} from '../../cli/command.ts';
import {importTasks} from '../../transfer/import.ts';
import {readSource, readTasks} from '../../transfer/read.ts';
import {DATE_ORDERS} from '../../transfer/values.ts';

export default class Import extends KanbanCommand {
  static override summary = 'Add the tasks of a JSON lines or CSV file: all of them, or none.';
  static override examples = [
    '<%= config.bin %> kanban import backlog.csv --dry-run',
    '<%= config.bin %> kanban export | <%= config.bin %> kanban import --board copy',
  ];
  static override args = {file: Args.string({description: 'The file, or - for stdin.', default: '-'})};
  static override flags = {
    'skip-existing': Flags.boolean({summary: 'Leave out tasks whose id or idempotency key is on the board.'}),
    'dry-run': Flags.boolean({summary: 'Check the file, and change nothing.'}),
    dates: Flags.option({options: DATE_ORDERS})({summary: 'Whether 03/04/2027 has the day or the month first.'}),
  };

  async run() {
    const {args, flags} = await this.parse(Import);
    if (args.file === '-' && process.stdin.isTTY)
      throw new UsageError('usage', 'Name a file to import, or pipe one in.');
    const {tasks, ignored} = await readTasks(await readSource(args.file), {order: flags.dates, zone: this.zone});
    const dryRun = flags['dry-run'] ?? false;
    const result = await importTasks(await this.board(flags), tasks, {skipExisting: flags['skip-existing'], dryRun});
    if (ignored.length > 0)
      this.note(`Left out, since the board has no such field: ${oneLine(ignored.join(', '), 500)}.`);
    const skipped = result.skipped > 0 ? `, skipping ${result.skipped} that the board has` : '';
    this.log(`${dryRun ? 'Would import' : 'Imported'} ${plural(result.imported, 'task')}${skipped}.`);
    return {...result, ignored_columns: ignored, dry_run: dryRun};
  }
}
