import {rmSync} from 'node:fs';
import {
  formatTable,
  HermesError,
  type PluginApi,
  type PluginList,
  type PluginSession,
  type SlashContext,
  type SlashResult,
  UsageError,
} from 'hermes/kit';
import {plural} from 'hermes/shared';
import {listSnapshots, nextSnapshot} from './archives.ts';
import type {Home} from './home.ts';
import {restore} from './restore.ts';
import {backUp} from './save.ts';

export async function snapshotCommand(
  api: PluginApi,
  plugins: PluginList,
  args: string,
  {session, signal}: SlashContext,
): Promise<SlashResult | string> {
  const {profile, openDatabase, copyDatabase} = api;
  const location = {name: profile.name, root: profile.root, home: profile.home};
  const home: Home = {location, profile: () => profile, openDatabase, copyDatabase, plugins, signal};
  const [, verb = 'list', rest = ''] = args.match(/^(\S+)\s*(.*)$/s) ?? [];
  const snapshots = await listSnapshots(home);
  switch (verb.toLowerCase()) {
    case 'list':
      if (snapshots.length === 0) return 'There are no snapshots. Make one with: /snapshot create [label]';
      return formatTable(
        ['#', 'Snapshot', 'KB'],
        snapshots.map(({name, bytes}, index) => [index + 1, name, Math.ceil(bytes / 1000)]),
      );
    case 'create': {
      const {path, warnings} = await backUp(home, await nextSnapshot(home, rest), 'snapshot');
      return [...warnings, `Saved ${path}`].join('\n');
    }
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
      return goBack(api, home, snapshot.path, session);
    }
    default:
      throw new UsageError('usage', 'Use /snapshot with list, create [label], restore N or prune N.');
  }
}

async function goBack(api: PluginApi, home: Home, path: string, session: PluginSession): Promise<SlashResult | string> {
  if (session.running) throw new HermesError('session_busy', 'Stop the agent before restoring a snapshot.');
  const {restored, previous, warnings} = await restore(
    home,
    path,
    async (message) => !session.interactive || (await session.ask({kind: 'confirm', message})) === 'yes',
  );
  if (!previous) return 'Nothing was changed.';
  // The saved sessions have just gone back in time, and this one with them.
  const next = await api.handle(session.session_id).sibling();
  const done = `Restored ${plural(restored.length, 'file')} and started a new session. To undo this: /snapshot restore 1`;
  return {session_id: next.id, text: [...warnings, done].join('\n')};
}
