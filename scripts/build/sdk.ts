import {execFileSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import {cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {build} from 'esbuild';

const ENTRY = 'src/cli/sdk.ts';
/** The library's types are written with the kit's, which they share. */
const TYPED = [ENTRY, 'src/library/index.ts', 'src/library/testing.ts'];

/**
 * Writes `dist/sdk`, the small package named `hermes` that is copied beside third-party plugins. Inside
 * Hermes it hands out the running kit; in a plugin's own tests, a copy.
 */
export async function buildSdk(root: string, version: string, exported: string[], external: string[]): Promise<void> {
  const folder = join(root, 'dist', 'sdk');
  cpSync(await cachedParts(root, external), folder, {recursive: true});
  const exports = {
    './kit': {types: './types/cli/sdk.d.ts', default: './kit.cjs'},
    './testing': {types: './types/library/testing.d.ts', default: './testing.cjs'},
  };
  const pjson = {name: 'hermes', version, private: true, type: 'module', exports};
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(pjson, null, 2)}\n`);
  const lines = [
    "const kit = globalThis[Symbol.for('hermes.kit')]?.() ?? require('./standalone.cjs');",
    // Node finds the names that an ES module may import by reading lines of this form.
    ...exported.map((name) => `exports.${name} = kit.${name};`),
  ];
  writeFileSync(join(folder, 'kit.cjs'), `${lines.join('\n')}\n`);
}

/** The types and the copy take longer than the rest of the build, and change only with the kit. */
async function cachedParts(root: string, external: string[]): Promise<string> {
  const hash = createHash('sha1');
  const sources = ['src/kit', 'src/library', 'src/protocol'].flatMap((folder) =>
    readdirSync(join(root, folder), {recursive: true, encoding: 'utf8'}).map((file) => join(folder, file)),
  );
  for (const file of [
    ...sources.filter((name) => name.endsWith('.ts')),
    ENTRY,
    'scripts/build/sdk.ts',
    'package.json',
  ]) {
    hash.update(file).update(readFileSync(join(root, file)));
  }
  const cache = join(root, '.cache', 'sdk');
  const [parts, stamp] = [join(cache, 'parts'), join(cache, hash.digest('hex'))];
  if (existsSync(stamp)) return parts;

  rmSync(cache, {recursive: true, force: true});
  mkdirSync(parts, {recursive: true});
  const emit = {noEmit: false, noCheck: true, declaration: true, emitDeclarationOnly: true};
  const project = {
    extends: '../../tsconfig.json',
    compilerOptions: {...emit, rootDir: '../../src', outDir: 'parts/types'},
    include: TYPED.map((file) => `../../${file}`),
  };
  writeFileSync(join(cache, 'tsconfig.json'), JSON.stringify(project));
  execFileSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), '-p', cache], {stdio: [0, 2, 2]});
  await build({
    entryPoints: [join(root, ENTRY)],
    outfile: join(parts, 'standalone.cjs'),
    bundle: true,
    minify: true,
    platform: 'node',
    external: [...external, '@oclif/core'],
  });
  writeFileSync(stamp, '');
  return parts;
}
