import {
  type Goal,
  type GoalChange,
  type GoalRow,
  type GoalStatus,
  type GoalsService,
  HermesError,
  type PluginApi,
  type Profile,
  UsageError,
} from 'hermes/kit';
import {errorMessage, InterruptedError, timeZoneOf} from 'hermes/shared';
import {type GoalDatabase, openGoalDatabase, type TaskLink} from './database.ts';
import {applyInput, readTitle, seconds} from './fields.ts';
import {progressFromCheck} from './measure.ts';
import {changeMilestone} from './milestones.ts';
import {assess} from './progress.ts';
import {runCheck} from './shell.ts';
import {linkTo, readTasks} from './tasks.ts';

export interface Surroundings {
  profile: Profile;
  openDatabase: PluginApi['openDatabase'];
  /** Asked for only when tasks or checks are involved, since it loads every plugin. */
  api(): Promise<PluginApi>;
}

/** One profile's goals. Other plugins get it as the service `goals`. */
export class Goals implements GoalsService {
  readonly #db: GoalDatabase;
  readonly #around: Surroundings;

  private constructor(db: GoalDatabase, around: Surroundings) {
    this.#db = db;
    this.#around = around;
  }

  static async open(around: Surroundings): Promise<Goals> {
    return new Goals(await openGoalDatabase(around.openDatabase, around.profile.home), around);
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }

  async list(statuses: readonly GoalStatus[] = ['active']): Promise<Goal[]> {
    const query = this.#db.selectFrom('goals').selectAll().where('status', 'in', statuses);
    return this.#assess(
      await query
        .orderBy('deadline', (by) => by.asc().nullsLast())
        .orderBy('created_at')
        .execute(),
    );
  }

  async get(reference: string): Promise<Goal> {
    const [goal] = await this.#assess([await findRow(this.#db, reference)]);
    return goal as Goal;
  }

  create(change: GoalChange & {title: string}): Promise<Goal> {
    const id = `g_${Buffer.from(crypto.getRandomValues(new Uint8Array(4))).toString('hex')}`;
    const row = {id, title: readTitle(change.title), status: 'active', created_at: seconds(new Date())} as const;
    return this.#write(change, (db) => db.insertInto('goals').values(row).returningAll().executeTakeFirstOrThrow());
  }

  update(reference: string, change: GoalChange): Promise<Goal> {
    return this.#write(change, (db) => findRow(db, reference));
  }

  async check(reference: string, signal?: AbortSignal): Promise<Goal> {
    const {
      id,
      check_command: command,
      check_cwd: cwd,
      check_target: target,
      check_confined,
    } = await findRow(this.#db, reference);
    if (command === null || cwd === null) {
      throw new HermesError('no_check', `${id} has no check.`, {
        suggestion: `Give it one with: hermes goals update ${id} --check COMMAND`,
      });
    }
    const api = await this.#around.api();
    let outcome: Partial<GoalRow>;
    try {
      // A warning must not be taken for the last line.
      const result = await runCheck(api, `exec 2>/dev/null\n${command}`, {cwd, signal, confine: check_confined === 1});
      const progress = progressFromCheck(result, target);
      outcome = {checked_progress: progress, checked_at: seconds(new Date()), check_error: null};
    } catch (error) {
      if (error instanceof InterruptedError) throw error;
      outcome = {check_error: api.mask(errorMessage(error))};
    }
    await this.#db
      .updateTable('goals')
      .set(outcome)
      .where('id', '=', id)
      .where('check_command', '=', command)
      .execute();
    return this.get(id);
  }

  async #write(change: GoalChange, load: (db: GoalDatabase) => Promise<GoalRow>): Promise<Goal> {
    const now = new Date();
    const zone = timeZoneOf(this.#around.profile);
    const toLink = await Promise.all(
      (change.link ?? []).map(async (reference) => linkTo(await this.#around.api(), reference)),
    );
    const id = await this.#db.transaction().execute(async (db) => {
      const {id, ...row} = applyInput(await load(db), change, now, zone);
      await db.updateTable('goals').set(row).where('id', '=', id).execute();
      for (const milestone of change.milestones ?? []) await changeMilestone(db, id, milestone, now, zone);
      for (const link of toLink) {
        await db
          .insertInto('goal_tasks')
          .values({goal_id: id, ...link})
          .onConflict((same) => same.columns(['goal_id', 'task_id']).doUpdateSet({board: link.board}))
          .execute();
      }
      for (const reference of change.unlink ?? []) await unlink(db, id, reference);
      return id;
    });
    return this.get(id);
  }

  async #assess(rows: GoalRow[]): Promise<Goal[]> {
    const ids = rows.map(({id}) => id);
    const db = this.#db;
    const milestones = await db
      .selectFrom('milestones')
      .selectAll()
      .where('goal_id', 'in', ids)
      .orderBy('number')
      .execute();
    const links = await db.selectFrom('goal_tasks').selectAll().where('goal_id', 'in', ids).orderBy('id').execute();
    const tasks = links.length > 0 ? await readTasks(await this.#around.api(), links) : undefined;
    const taskOf = (link: TaskLink) =>
      tasks?.get(link) ?? {id: link.task_id, title: null, status: 'missing', completed_at: null};
    return rows.map((row) =>
      assess(
        row,
        milestones.flatMap(({goal_id, ...milestone}) => (goal_id === row.id ? [milestone] : [])),
        links.filter(({goal_id}) => goal_id === row.id).map(taskOf),
        seconds(new Date()),
      ),
    );
  }
}

const startsId = (id: string, text: string) => text !== '' && (id.startsWith(text) || id.startsWith(text, 2));

async function findRow(db: GoalDatabase, reference: string): Promise<GoalRow> {
  const text = reference.trim().toLowerCase();
  const rows = await db.selectFrom('goals').selectAll().execute();
  const titled = rows.filter(({title}) => title.toLowerCase() === text);
  const [row, ...others] = titled.length > 0 ? titled : rows.filter(({id}) => startsId(id, text));
  if (!row) {
    throw new HermesError('not_found', `There is no goal "${reference}".`, {
      suggestion: 'List the goals with: hermes goals list --all',
    });
  }
  if (others.length === 0) return row;
  throw new UsageError('ambiguous_id', `"${reference}" fits ${[row, ...others].map(({id}) => id).join(', ')}.`, {
    suggestion: 'Give the whole id.',
  });
}

/** Works without the board, so that a task which is gone can be unlinked. */
async function unlink(db: GoalDatabase, goalId: string, reference: string): Promise<void> {
  const links = await db.selectFrom('goal_tasks').selectAll().where('goal_id', '=', goalId).execute();
  const [link, another] = links.filter(({task_id}) => startsId(task_id, reference.trim().toLowerCase()));
  if (!link) throw new HermesError('not_found', `No task "${reference}" is linked to ${goalId}.`);
  if (another) throw new UsageError('ambiguous_id', `"${reference}" fits ${link.task_id} and ${another.task_id}.`);
  await db.deleteFrom('goal_tasks').where('id', '=', link.id).execute();
}
