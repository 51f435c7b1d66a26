import {existsSync, readdirSync} from 'node:fs';
import {join, relative} from 'node:path';
import {build, transform} from 'esbuild';
import {assignPacks} from './packs.ts';
import {patchLibraries} from './patches.ts';

interface BundleOptions {
  root: string;
  /** The root package and the first-party plugins. */
  packages: string[];
  /** Packages that are installed with Hermes instead of being bundled. */
  external: string[];
}

/** What oclif or the launcher loads by path. All other code is reached from these. */
const ENTRY_POINT = /^(main|register|cli[\\/]sdk|library[\\/]open|commands[\\/].+|hooks[\\/].+)\.ts$/;

const META_URL = '__importMetaUrl';

/** Written by a patch: a part of a library that gets a file of its own, and loads without waiting when it is called. */
const LOAD_NOW = /__loadNow\(import\(("[^"]+")\)\)/g;

function entryPoints(root: string, folder: string) {
  const source = join(folder, 'src');
  if (!existsSync(source)) return [];
  return readdirSync(source, {recursive: true, encoding: 'utf8'})
    .filter((file) => ENTRY_POINT.test(file))
    .map((file) => ({in: join(source, file), out: join(relative(root, folder), 'dist', file.slice(0, -3))}));
}

/**
 * Each `import()` in the source becomes a file that loads on first use. esbuild splits only ES
 * modules and V8 caches only scripts, so the files are split first and then turned into CommonJS.
 */
export async function bundle({root, packages, external}: BundleOptions) {
  const {outputFiles, metafile} = await build({
    absWorkingDir: root,
    entryPoints: packages.flatMap((folder) => entryPoints(root, folder)),
    outdir: root,
    outExtension: {'.js': '.cjs'},
    chunkNames: 'dist/chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    // oclif asks for TypeScript only to run plugins from source, which is switched off.
    external: [...external, 'typescript'],
    // The Node build of yaml prints what it parses, keys included, when the shell has LOG_STREAM set.
    alias: {yaml: join(root, 'node_modules', 'yaml', 'browser', 'index.js')},
    define: {'import.meta.url': META_URL},
    plugins: [patchLibraries(root)],
    legalComments: 'none',
    metafile: true,
    write: false,
  });
  const files = await Promise.all(outputFiles.map(async ({path, text}) => ({path, code: await toCommonJs(text)})));
  const kitExports = metafile.outputs['dist/cli/sdk.cjs']?.exports ?? [];
  return {files, inputs: Object.keys(metafile.inputs), kitExports, packs: assignPacks(metafile)};
}

async function toCommonJs(source: string): Promise<string> {
  const {code} = await transform(source.replace(LOAD_NOW, 'require($1)'), {
    format: 'cjs',
    platform: 'node',
    supported: {'dynamic-import': false},
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 500,
  });
  const metaUrl = source.includes(META_URL)
    ? `var ${META_URL}=require("node:url").pathToFileURL(__filename).href;`
    : '';
  // esbuild would copy each export to a second object, one getter at a time, on every start.
  const lean = code.replace(
    /__copyProps\(\s*__defProp\(\s*\{\s*\},\s*"__esModule",\s*\{\s*value:\s*!0\s*\}\),\s*mod\)/,
    '__defProp(mod,"__esModule",{value:!0})',
  );
  return `"use strict";${metaUrl}${lean}`;
}
