import {rmSync} from 'node:fs';
import {
  formatTable,
  HermesError,
  type PluginApi,
  type PluginSession,
  plural,
  type SlashResult,
  UsageError,
} from 'hermes/kit';
import {Archives} from './archives.ts';

export async function snapshotCommand(
  api: PluginApi,
  args: string,
  session: PluginSession,
): Promise<SlashResult | string> {
  const archives = new Archives(api.profile.home, api);
  const [, verb = 'list', rest = ''] = args.match(/^(\S+)\s*(.*)$/s) ?? [];
  const snapshots = archives.snapshots();
  switch (verb.toLowerCase()) {
    case 'list':
      if (snapshots.length === 0) return 'There are no snapshots. Make one with: /snapshot create [label]';
      return formatTable(
        ['#', 'Snapshot', 'KB'],
        snapshots.map(({name, bytes}, index) => [index + 1, name, Math.ceil(bytes / 1000)]),
      );
    case 'create':
      return `Saved ${(await archives.snapshot(rest)).path}`;
    case 'prune': {
      if (!/^\d+$/.test(rest)) throw new UsageError('usage', 'Say how many to keep: /snapshot prune 5');
      const old = snapshots.slice(Number(rest));
      for (const {path} of old) rmSync(path);
      return `Deleted ${plural(old.length, 'snapshot')}.`;
    }
    case 'restore': {
      const snapshot = snapshots.find(({name}, index) => [name, String(index + 1)].includes(rest));
      if (!snapshot)
        throw new UsageError('snapshot_not_found', `There is no snapshot "${rest}". /snapshot lists them.`);
      return restore(api, archives, snapshot.path, session);
    }
    default:
      throw new UsageError('usage', 'Use /snapshot with list, create [label], restore N or prune N.');
  }
}

async function restore(
  api: PluginApi,
  archives: Archives,
  path: string,
  session: PluginSession,
): Promise<SlashResult | string> {
  if (session.running) throw new HermesError('session_busy', 'Stop the agent before restoring a snapshot.');
  const {restored} = await archives.restore(
    path,
    async (files) =>
      !session.interactive || (await session.ask({kind: 'confirm', message: `Replace ${files.join(', ')}?`})) === 'yes',
  );
  if (restored.length === 0) return 'Nothing was changed.';
  // The saved sessions have just gone back in time, and this one with them.
  const {cwd, permissions, interactive, source} = session;
  const {session_id} = await api.runtime.request('session.create', {cwd, permissions, interactive, source});
  return {
    session_id,
    text: `Restored ${plural(restored.length, 'file')} and started a new session. To undo this: /snapshot restore 1`,
  };
}
