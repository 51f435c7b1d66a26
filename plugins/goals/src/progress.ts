import type {Goal, GoalRow, LinkedTask, Milestone, Pace} from 'hermes/kit';
import {plural} from 'hermes/shared';

const DAY = 86_400;
/** Percentage points that a goal may trail even progress by. */
const SLACK = 10;

/** Rounds down, so that 100 means all of it. */
export const percentOf = (part: number, whole: number) =>
  Math.max(0, Math.min(100, Math.floor((1000 * part) / whole + 1e-9) / 10));

export const isFinished = ({status, completed_at}: LinkedTask) =>
  status === 'done' || (status === 'archived' && completed_at !== null);

function progressOf(row: GoalRow, milestones: Milestone[], tasks: LinkedTask[]): [Goal['progress_source'], number] {
  if (row.manual_progress !== null) return ['manual', row.manual_progress];
  if (row.check_command !== null) return ['check', row.checked_progress ?? 0];
  // A task that was archived unfinished is work that was called off.
  const wanted = tasks.filter((task) => task.status !== 'archived' || isFinished(task));
  if (wanted.length > 0) return ['tasks', percentOf(wanted.filter(isFinished).length, wanted.length)];
  const reached = milestones.filter(({done_at}) => done_at !== null);
  return milestones.length > 0 ? ['milestones', percentOf(reached.length, milestones.length)] : ['none', 0];
}

function paceOf(progress: number, expected: number | null, deadline: number | null, now: number): Pace {
  if (progress === 100) return 'done';
  if (deadline === null || expected === null) return 'no_deadline';
  if (deadline < now) return 'overdue';
  return expected - progress > SLACK ? 'behind' : 'on_track';
}

function risksOf(goal: Omit<Goal, 'risks'>, now: number): string[] {
  const lateBy = (time: number) => (now - time < DAY ? 'under a day' : plural(Math.floor((now - time) / DAY), 'day'));
  const tasksThatAre = (status: string) => {
    const ids = goal.tasks.filter((task) => task.status === status).map(({id}) => id);
    return ids.length > 0 && `${plural(ids.length, 'task')} ${status}: ${ids.slice(0, 5).join(', ')}`;
  };
  return [
    goal.pace === 'overdue' && `overdue by ${lateBy(goal.deadline ?? now)}`,
    goal.pace === 'behind' && `at ${goal.progress}%, where ${goal.expected_progress}% would be on pace`,
    ...goal.milestones.map(
      ({title, deadline, done_at}) =>
        done_at === null && deadline !== null && deadline < now && `milestone "${title}" late by ${lateBy(deadline)}`,
    ),
    tasksThatAre('blocked'),
    tasksThatAre('missing'),
    goal.check_error !== null && `the check failed: ${goal.check_error}`,
  ].filter((risk) => risk !== false);
}

/** Adds what follows from a goal's records at the time `now`. */
export function assess(row: GoalRow, milestones: Milestone[], tasks: LinkedTask[], now: number): Goal {
  const [progress_source, measured] = progressOf(row, milestones, tasks);
  const progress = row.completed_at === null ? measured : 100;
  const elapsed = now - row.created_at;
  const expected_progress =
    row.deadline === null ? null : percentOf(elapsed, Math.max(1, row.deadline - row.created_at));
  // Less than a day says little about the rate.
  const hasRate = progress > 0 && progress < 100 && elapsed >= DAY;
  const goal = {
    ...row,
    progress,
    progress_source,
    expected_progress,
    projected_at: hasRate ? Math.round(row.created_at + (elapsed * 100) / progress) : null,
    pace: paceOf(progress, expected_progress, row.deadline, now),
    milestones,
    tasks,
  };
  return {...goal, risks: row.status === 'active' ? risksOf(goal, now) : []};
}
