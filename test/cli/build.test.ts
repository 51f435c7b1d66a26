import {build} from 'esbuild';
import {expect, test} from 'vitest';
import {toCommonJs} from '../../scripts/build/common-js.ts';
import {patchLibraries} from '../../scripts/build/patches.ts';
import {ROOT, sandbox} from '../support/sandbox.ts';

async function bundleWith(patch) {
  const entry = sandbox().write('node_modules/library/index.js', 'console.log("slow");');
  const plugins = [patchLibraries(ROOT, [patch])];
  return (await build({entryPoints: [entry], plugins, write: false, logLevel: 'silent'})).outputFiles[0].text;
}

test('a patch is made, or the build fails', async () => {
  expect(await bundleWith(['library/index.js', /slow/, 'fast'])).toContain('"fast"');
  await expect(bundleWith(['library/index.js', /gone/, ''])).rejects.toThrow('library/index.js no longer has /gone/');
  await expect(bundleWith(['library/renamed.js', /slow/, ''])).rejects.toThrow('no longer has library/renamed.js');
});

test('a rewrite is made, or the build fails', async () => {
  const convert = (source) => toCommonJs({name: 'a.cjs', source, map: undefined, hasExports: true});
  const {code} = await convert('export const load = () => __loadNow(import("./b.cjs"));');
  expect(code).toContain('=>require("./b.cjs")');
  expect(code).toContain('__toCommonJS=mod=>__defProp(mod,');
  await expect(convert('export const load = (name) => __loadNow(import(name));')).rejects.toThrow(
    'a.cjs has a __loadNow',
  );
  await expect(convert('module.exports = {};')).rejects.toThrow('a.cjs no longer has');
});
