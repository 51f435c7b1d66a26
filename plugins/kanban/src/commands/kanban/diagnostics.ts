import {Flags} from '@oclif/core';
import {ExitCode, plural} from 'hermes/shared';
import {findTask} from '../../board/lookup.ts';
import {KanbanCommand} from '../../cli/command.ts';
import {countFlag} from '../../cli/flags.ts';
import {diagnoseAndRaise} from '../../diagnostics/diagnose.ts';
import {byTask, groupAsJson, groupAsText, groupsAsJsonPieces, tally} from '../../diagnostics/report.ts';
import {rankOf, SEVERITIES, type Severity, type Signal} from '../../diagnostics/signal.ts';

const TASKS_SHOWN = 50;

const severityFlag = Flags.option({options: SEVERITIES});
const atLeast = (level: Severity) => (signal: Signal) => rankOf(signal.severity) >= rankOf(level);

export default class Diagnostics extends KanbanCommand {
  static override summary = 'Find tasks that are stalled, failing, overdue or holding others up.';
  static override hiddenAliases = ['kanban:diag'];
  static override examples = [
    '<%= config.bin %> kanban diagnostics',
    '<%= config.bin %> kanban diagnostics --fail-on error --json',
  ];
  static override flags = {
    severity: severityFlag({summary: 'Show only signals this severe, or worse.'}),
    task: Flags.string({summary: "Only this task's signals.", helpValue: 'ID'}),
    'fail-on': severityFlag({summary: 'Exit with 1 if a signal is this severe, or worse.'}),
    limit: countFlag(`Show at most this many tasks: ${TASKS_SHOWN} by default, and all with --json.`),
  };

  async run() {
    const {flags} = await this.parse(Diagnostics);
    const board = await this.board(flags);
    const only = flags.task === undefined ? undefined : await findTask(board.db, flags.task);
    const signals = (await diagnoseAndRaise(board)).filter(({task}) => !only || task.id === only.id);
    if (flags['fail-on'] && signals.some(atLeast(flags['fail-on']))) process.exitCode = ExitCode.failed;

    const shown = signals.filter(atLeast(flags.severity ?? 'warning'));
    const groups = byTask(shown);
    if (this.jsonEnabled()) {
      const wanted = groups.slice(0, flags.limit);
      if (process.stdout.isTTY) return wanted.map(groupAsJson);
      for (const piece of groupsAsJsonPieces(wanted)) process.stdout.write(piece);
      return undefined;
    }
    const limit = flags.limit ?? TASKS_SHOWN;
    const rest = groups.length > limit ? ` ${plural(groups.length - limit, 'task')} not shown; raise --limit.` : '';
    const ending = shown.length > 0 ? `${tally(shown)}.${rest}` : 'No signals.';
    this.log([...groups.slice(0, limit).map(groupAsText), ending].join('\n\n'));
    return undefined;
  }
}
