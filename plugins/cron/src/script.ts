import {statSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {isInside, shellQuote} from 'hermes/shared';

/** A job's script is a file in the home's `scripts` folder, as in Hermes Agent, or else a shell command. */
export function scriptCommand(home: string, script: string): string {
  const folder = join(home, 'scripts');
  const path = resolve(folder, script);
  try {
    if (isInside(folder, path) && statSync(path).isFile())
      return `${path.endsWith('.py') ? 'python3' : 'bash'} ${shellQuote(path)}`;
  } catch {
    // No such file.
  }
  return script;
}
