import {type Cell, formatTable} from 'hermes/kit';
import {alignColumns, oneLine, type TimeZone} from 'hermes/shared';
import type {Task} from '../board/model.ts';
import type {TaskDetail} from '../board/queries.ts';
import {formatDue, formatSpan, formatTime} from '../board/time.ts';

const EVENTS_SHOWN = 20;

/** Columns that no task uses are left out. */
export function taskTable(tasks: readonly Task[], zone: TimeZone): Promise<string> {
  const all: [string, (task: Task) => Cell][] = [
    ['Id', ({id}) => id],
    ['Status', ({status}) => status],
    ['Priority', ({priority}) => priority || null],
    ['Assignee', ({assignee}) => assignee && oneLine(assignee, 20)],
    ['Due', ({due_at}) => due_at && formatDue(due_at, zone)],
    ['Labels', ({labels}) => oneLine(labels.join(','), 30)],
    ['Title', ({title}) => oneLine(title, 80)],
  ];
  const columns = all.filter(([, cell]) => tasks.some(cell));
  return formatTable(
    columns.map(([heading]) => heading),
    tasks.map((task) => columns.map(([, cell]) => cell(task))),
  );
}

export const taskLine = ({id, status, assignee, title}: Task) =>
  `${id}  ${status}  ${assignee ?? '-'}  ${oneLine(title, 120)}`;

export function describeEvent({kind, payload}: {kind: string; payload: unknown}): string {
  const details = Object.entries(typeof payload === 'object' ? (payload ?? {}) : {})
    .filter(([, value]) => value !== null && String(value) !== '')
    .map(([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return oneLine([kind, ...details].join(' '), 200);
}

export function runLine(run: TaskDetail['runs'][number], zone: TimeZone): string {
  const length = run.ended_at === null ? '' : ` in ${formatSpan(run.ended_at - run.started_at)}`;
  const note = run.error ?? run.summary;
  const heading = `#${run.id}  ${formatTime(run.started_at, zone)}  ${run.profile ?? '-'}  ${run.outcome ?? run.status}`;
  return `${heading}${length}${note ? `: ${oneLine(note, 300)}` : ''}`;
}

export function describeTask(detail: TaskDetail, zone: TimeZone, {events = EVENTS_SHOWN} = {}): string {
  const {task} = detail;
  const facts = Object.entries({
    Status: task.status,
    Assignee: task.assignee,
    Priority: task.priority,
    Labels: task.labels.join(', '),
    Due: task.due_at && formatDue(task.due_at, zone),
    Tenant: task.tenant,
    Check: task.verify_command,
    Workspace: [task.workspace_kind, task.workspace_path].filter(Boolean).join(' '),
    Branch: task.branch_name,
    Model: task.model_override,
    Skills: task.skills.join(', '),
    Parents: detail.parents.join(', '),
    Children: detail.children.join(', '),
    Created: `${formatTime(task.created_at, zone)} by ${task.created_by ?? 'unknown'}`,
    Completed: task.completed_at && formatTime(task.completed_at, zone),
  }).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  const recent = events > 0 ? detail.events.slice(-events) : [];
  const sections = Object.entries({
    Body: task.body,
    Result: task.result,
    Summary: detail.latest_summary !== task.result && detail.latest_summary,
    Comments: detail.comments
      .map((one) => `${formatTime(one.created_at, zone)}  ${one.author}: ${one.body}`)
      .join('\n'),
    Runs: detail.runs.map((run) => runLine(run, zone)).join('\n'),
    Events: recent.map((event) => `${formatTime(event.created_at, zone)}  ${describeEvent(event)}`).join('\n'),
  }).flatMap(([name, text]) => (text ? `${name}\n${text.replace(/^(?=.)/gm, '  ')}` : []));
  return [`${task.id}  ${task.title}\n${alignColumns(facts)}`, ...sections].join('\n\n');
}
