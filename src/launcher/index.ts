import {writeSync} from 'node:fs';
import {dirname} from 'node:path';
import {CodeCache} from './code-cache.ts';
import {createLoader, type Packs} from './loader.ts';

// These are filled in by the build.
declare const VERSION: string;
declare const BUILD_ID: string;
declare const PACKS: Packs;

const argv = process.argv.slice(2);

/** False when that fails, which the whole program then meets again and explains. */
function printVersion(): boolean {
  try {
    // Creating process.stdout would load Node's streams, which costs more than all the rest.
    writeSync(1, `hermes/${VERSION} ${process.platform}-${process.arch} node-${process.version}\n`);
    return true;
  } catch {
    return false;
  }
}

const asksForVersion = argv.length === 1 && (argv[0] === '--version' || argv[0] === '-V');
if (!asksForVersion || !printVersion()) {
  const root = dirname(__dirname);
  const cache = new CodeCache(root, BUILD_ID, {sparesHome: argv.includes('--ephemeral')});
  process.once('exit', () => cache.save());
  const load = createLoader(root, PACKS, cache);
  // Third-party plugins reach the kit through this; see scripts/build/sdk.ts.
  Object.assign(globalThis, {[Symbol.for('hermes.kit')]: () => load('dist/cli/sdk.cjs')});
  const {main} = load('dist/main.cjs') as typeof import('../main.ts');
  void main(root, argv);
}
