import {writeSync} from 'node:fs';
import {dirname} from 'node:path';
import {loadBuild} from './build.ts';

// This is filled in by the build.
declare const VERSION: string;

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
  const {cache, load} = loadBuild(root, {sparesHome: argv.includes('--ephemeral')});
  process.once('exit', () => cache.save());
  const {main} = load('dist/main.cjs') as typeof import('../main.ts');
  void main(root, argv);
}
