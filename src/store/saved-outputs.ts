import {existsSync, readdirSync, rmSync} from 'node:fs';
import {join} from 'node:path';

/** Removes the long outputs that these sessions' commands left. The name of each ends in its session's id. */
export function removeSavedOutputs(home: string, sessionIds: readonly string[]): void {
  const folder = join(home, 'cache', 'command-output');
  if (sessionIds.length === 0 || !existsSync(folder)) return;
  for (const name of readdirSync(folder)) {
    if (sessionIds.some((id) => name.endsWith(`-${id}.txt`))) rmSync(join(folder, name), {force: true});
  }
}
