import type {PluginApi, PluginSession, SlashResult} from 'hermes/kit';
import {HermesError} from 'hermes/kit';
import {Checkpoints} from './checkpoints.ts';
import {describeList, describeRestore} from './present.ts';

export async function rollback(
  api: PluginApi,
  args: string,
  session: PluginSession,
): Promise<SlashResult & {changed?: boolean}> {
  const checkpoints = new Checkpoints(api, session.cwd);
  const [, first = 'list', rest] = args.match(/^(\S+)\s*(.+)?$/) ?? [];
  if (first === 'list') return {text: await describeList(api.profile, await checkpoints.list())};
  if (first === 'diff') {
    const diff = await checkpoints.diff(rest ?? '1');
    return diff ? {diff} : {text: 'Nothing has changed since that checkpoint.'};
  }
  if (session.running) throw new HermesError('session_busy', 'Stop the agent before rolling back its work.');
  const result = await checkpoints.restore(first === 'undo' ? '1' : first, rest);
  return {text: describeRestore(result, '/rollback undo'), changed: result.restored.length + result.removed.length > 0};
}
