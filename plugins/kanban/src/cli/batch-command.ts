import {Args} from '@oclif/core';
import {HermesError} from 'hermes/kit';
import {isHermesError} from 'hermes/shared';
import type {Task} from '../board/model.ts';
import {KanbanCommand} from './command.ts';

export const tasksArg = Args.string({description: 'One or more task ids.', required: true});

/** The base of the commands that do one thing to several tasks. */
export abstract class BatchCommand extends KanbanCommand {
  static override strict = false;
  static override outlivesReader = true;

  /** A task that is refused does not stop the others, but fails the command. */
  protected async each(ids: readonly unknown[], verb: string, act: (id: string) => Promise<Task>): Promise<Task[]> {
    const changed: Task[] = [];
    const refusals: HermesError[] = [];
    for (const id of new Set(ids.map(String))) {
      try {
        const task = await act(id);
        changed.push(task);
        this.log(`${verb} ${task.id}${['ready', 'todo', 'review'].includes(task.status) ? `  (${task.status})` : ''}`);
      } catch (error) {
        if (!isHermesError(error) || error.exitCode !== 1) throw error;
        refusals.push(error);
      }
    }
    const [first] = refusals;
    if (!first) return changed;
    const others = changed.length > 0 ? [`${verb} ${changed.map(({id}) => id).join(', ')} all the same.`] : [];
    const message = [...refusals.map((refusal) => refusal.message), ...others].join('\n');
    throw new HermesError(first.code, message, {suggestion: first.suggestion, cause: first});
  }
}
