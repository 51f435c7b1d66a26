import {HermesError, type MilestoneChange} from 'hermes/kit';
import type {TimeZone} from 'hermes/shared';
import type {GoalDatabase} from './database.ts';
import {readDeadline, readTitle, seconds} from './fields.ts';

export async function changeMilestone(
  db: GoalDatabase,
  goalId: string,
  change: MilestoneChange,
  now: Date,
  zone: TimeZone,
) {
  const {action} = change;
  const title = readTitle(change.milestone);
  const deadline = change.deadline === undefined ? undefined : readDeadline(change.deadline, now, zone);
  const all = await db.selectFrom('milestones').selectAll().where('goal_id', '=', goalId).orderBy('number').execute();
  const found =
    all.find(({number}) => String(number) === title) ??
    all.find((milestone) => milestone.title.toLowerCase() === title.toLowerCase());
  if (!found && action) {
    throw new HermesError('not_found', `${goalId} has no milestone "${title}".`, {
      suggestion: `List them with: hermes goals show ${goalId}`,
    });
  }
  if (!found) {
    const number = (all.at(-1)?.number ?? 0) + 1;
    await db.insertInto('milestones').values({goal_id: goalId, number, title, deadline}).execute();
    return;
  }
  const key = {goal_id: goalId, number: found.number};
  if (action === 'remove') {
    await db
      .deleteFrom('milestones')
      .where((row) => row.and(key))
      .execute();
    return;
  }
  const done_at = action === 'reopen' ? null : (found.done_at ?? (action === 'done' ? seconds(now) : null));
  await db
    .updateTable('milestones')
    .set({deadline, done_at})
    .where((row) => row.and(key))
    .execute();
}
