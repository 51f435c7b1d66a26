import {createWriteStream} from 'node:fs';
import {join} from 'node:path';
import {pipeline} from 'node:stream/promises';
import yazl from 'yazl';
import {sandbox} from '../../../test/support/sandbox.ts';

/** A sandbox with shorthands for the files of its home, and for commands whose words hold no spaces. */
export function home() {
  const box = sandbox();
  const at = (name) => join(box.home, name);
  return {
    ...box,
    at,
    put: (name, text) => box.write(at(name), text),
    hermes: (line, ...words) => box.json([...line.split(' '), ...words]),
    /** Options for a run in which this script has been loaded first. */
    preloading: (script) => ({env: {NODE_OPTIONS: `--require ${box.write('preload.cjs', script)}`}}),
  };
}

/** An archive as another program would write it, from `[name, text, options]`. */
export async function foreignZip(path, entries) {
  const zip = new yazl.ZipFile();
  for (const [name, content, options] of entries) zip.addBuffer(Buffer.from(content), name, options);
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(path));
  return path;
}
