import {readdirSync, readFileSync, statSync} from 'node:fs';
import {join} from 'node:path';

/** Each file below a folder, by its path from there, with its bytes as Latin-1. */
export function filesIn(folder) {
  const names = readdirSync(folder, {recursive: true}).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'latin1')]));
}
