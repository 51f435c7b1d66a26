import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {dirname, join, relative, resolve} from 'node:path';
import {expect, test} from 'vitest';
import {ROOT} from '../support/sandbox.ts';

/** Each import of the project's own code, as the importing and the imported path. `typeof import` loads nothing. */
function imports(folder) {
  return readdirSync(join(ROOT, folder), {recursive: true})
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => {
      const path = join(ROOT, folder, file);
      const specifiers = readFileSync(path, 'utf8').matchAll(/(?:from |(?<!typeof )import\(|^import )'(\.[^']*)'/gm);
      return [...specifiers].map(([, to]) => ({
        from: relative(ROOT, path),
        to: relative(ROOT, resolve(dirname(path), to)),
      }));
    });
}

const LAYERS = {
  protocol: [],
  launcher: [],
  kit: ['protocol'],
  agent: ['protocol', 'kit'],
  config: ['protocol', 'kit'],
  store: ['protocol', 'kit'],
  providers: ['protocol', 'kit'],
  tools: ['protocol', 'kit', 'agent'],
  http: ['protocol', 'kit'],
  client: ['protocol', 'kit'],
  slash: ['protocol', 'kit'],
  runtime: ['protocol', 'kit', 'client', 'agent', 'http', 'config', 'store', 'providers', 'tools'],
};

test.each(Object.entries(LAYERS))('src/%s imports only from %j', (layer, allowed) => {
  // Declarations of settings are plain data, which any layer may read.
  const found = imports(`src/${layer}`).filter(({to}) => !/^src\/(?!kit).*settings\.ts$/.test(to));
  expect(found).not.toEqual([]);
  expect(found.filter(({to}) => ![layer, ...allowed].some((name) => to.startsWith(`src/${name}/`)))).toEqual([]);
});

test('the core imports no plugin', () => {
  expect(imports('src').filter(({to}) => !to.startsWith('src/'))).toEqual([]);
});

test.each(readdirSync(join(ROOT, 'plugins')))('the plugin %s imports only itself and hermes/kit', (name) => {
  const folders = ['src', 'browser']
    .map((part) => `plugins/${name}/${part}`)
    .filter((path) => existsSync(join(ROOT, path)));
  expect(folders.flatMap(imports).filter(({to}) => !to.startsWith(`plugins/${name}/`))).toEqual([]);
});

test('the loop names no vendor', () => {
  for (const file of readdirSync(join(ROOT, 'src/agent'), {recursive: true}).filter((name) => name.endsWith('.ts'))) {
    expect(readFileSync(join(ROOT, 'src/agent', file), 'utf8')).not.toMatch(/openai|anthropic|gemini|ollama/i);
  }
});
