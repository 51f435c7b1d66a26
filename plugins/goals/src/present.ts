import {formatTable, type Goal} from 'hermes/kit';
import {formatDeadline, oneLine, plural, type TimeZone} from 'hermes/shared';
import {isFinished} from './progress.ts';

const BAR_WIDTH = 20;

const dateOf = (time: number, zone: TimeZone) => formatDeadline(new Date(time * 1000), zone);
const paceOf = ({pace}: Goal) => pace.replace('_', ' ');

function bar(progress: number): string {
  const filled = Math.floor((progress * BAR_WIDTH) / 100);
  return `${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)} ${progress}%`;
}

function basisOf({progress_source, tasks, milestones, checked_at}: Goal, zone: TimeZone): string {
  return {
    manual: 'set by hand',
    check: checked_at === null ? 'not measured yet' : `measured ${dateOf(checked_at, zone)}`,
    tasks: `${tasks.filter(isFinished).length} of ${plural(tasks.length, 'task')}`,
    milestones: `${milestones.filter(({done_at}) => done_at !== null).length} of ${plural(milestones.length, 'milestone')}`,
    none: 'nothing to measure yet',
  }[progress_source];
}

function outlookOf(goal: Goal, zone: TimeZone): string {
  const {deadline, projected_at} = goal;
  return [
    paceOf(goal),
    deadline !== null && `due ${dateOf(deadline, zone)}`,
    projected_at !== null && `at this rate ${zone.format(projected_at * 1000, 'day')}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function goalLine({id, title, status, progress}: Goal): string {
  return `${id}  ${title}  (${status}, ${progress}%)`;
}

export function goalTable(goals: Goal[], zone: TimeZone): Promise<string> {
  return formatTable(
    ['id', 'status', 'progress', 'deadline', 'pace', 'title'],
    goals.map((goal) => [
      goal.id,
      goal.status,
      `${goal.progress}%`,
      goal.deadline === null ? '-' : dateOf(goal.deadline, zone),
      goal.deadline === null ? '-' : paceOf(goal),
      oneLine(goal.title, 80),
    ]),
  );
}

function section(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', heading, ...lines.map((line) => `  ${line}`)] : [];
}

export function goalDetail(goal: Goal, zone: TimeZone): string {
  const target = goal.check_target === null ? '' : `, target ${goal.check_target}`;
  return [
    `${goal.id}  ${goal.title}`,
    `Status    ${goal.status}`,
    `Progress  ${bar(goal.progress)} (${basisOf(goal, zone)})`,
    `Pace      ${outlookOf(goal, zone)}`,
    ...(goal.check_command === null ? [] : [`Check     ${goal.check_command} (in ${goal.check_cwd}${target})`]),
    ...(goal.description === null ? [] : ['', goal.description]),
    ...section(
      'Milestones',
      goal.milestones.map(
        ({number, title, deadline, done_at}) =>
          `[${done_at === null ? ' ' : 'x'}] ${number}. ${title}${deadline === null ? '' : ` (due ${dateOf(deadline, zone)})`}`,
      ),
    ),
    ...section(
      'Tasks',
      goal.tasks.map(({id, status, title}) => `${id}  ${status.padEnd(9)} ${oneLine(title ?? '', 80)}`.trimEnd()),
    ),
    ...section('At risk', goal.risks),
  ].join('\n');
}

export function goalDashboard(goals: Goal[], zone: TimeZone): string {
  const atRisk = goals.filter(({risks}) => risks.length > 0);
  const blocks = [...atRisk, ...goals.filter((goal) => !atRisk.includes(goal))].map((goal) =>
    [
      `${goal.id}  ${goal.title}`,
      `  ${bar(goal.progress)} (${basisOf(goal, zone)})`,
      `  ${outlookOf(goal, zone)}`,
      ...goal.risks.map((risk) => `  ! ${risk}`),
    ].join('\n'),
  );
  return [`${plural(goals.length, 'active goal')}, ${atRisk.length} at risk`, ...blocks].join('\n\n');
}
