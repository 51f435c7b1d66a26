import {existsSync} from 'node:fs';
import {hostname} from 'node:os';
import type {PluginApi, PluginSession} from 'hermes/kit';
import {errorMessage, oneLine, plural} from 'hermes/shared';
import {locateBoard} from '../board/location.ts';
import {hostFromApi, withBoard} from '../board/open.ts';
import {diagnoseAndRaise, takeNew} from './diagnose.ts';

const SHOWN = 3;

/** Tells a chat what is newly wrong on the current board. It creates no board, and never throws. */
export async function showNewSignals(api: PluginApi, session: PluginSession): Promise<void> {
  try {
    const {engine, address} = locateBoard(api.profile);
    if (engine === 'sqlite' && !existsSync(address)) return;
    const audience = `${api.profile.name}@${hostname()}`;
    const fresh = await withBoard(hostFromApi(api), async (board) =>
      takeNew(board, audience, await diagnoseAndRaise(board)),
    );
    if (fresh.length === 0) return;
    const lines = fresh
      .slice(0, SHOWN)
      .map(({task, severity, title}) => `${severity}: ${title}: ${oneLine(task.title, 50)} (${task.id})`);
    const heading = `The board has ${plural(fresh.length, 'new signal')}; see hermes kanban diagnostics.`;
    session.notice('warning', 'kanban_diagnostics', [heading, ...lines].join('\n'));
  } catch (error) {
    session.notice('warning', 'kanban_unavailable', `The board could not be checked: ${errorMessage(error)}`);
  }
}
