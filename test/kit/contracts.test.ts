import {spawnSync} from 'node:child_process';
import {cpSync, readFileSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {expect, test} from 'vitest';
import {ROOT, sandbox} from '../support/sandbox.ts';

/** What the docs of 0.1.0 show. Never remove a name. */
const RELEASED_VALUES = `Args Flags HermesCommand HermesError UsageError formatTable ask confirm closest inert
  withSpinner readTextIfExists readSmallText writeFileAtomic withFileLock readAtMost jsonExcess requestExcess
  withinStack timerMs findProgram runProcess loadDownloads`.split(/\s+/);

const manual = readFileSync(join(ROOT, 'docs/plugins.md'), 'utf8');

/** A plugin's folder, with the kit as `plugins link` provides it. */
function pluginFolder() {
  const box = sandbox();
  cpSync(join(ROOT, 'dist/sdk'), join(box.work, 'node_modules/hermes'), {recursive: true});
  for (const name of ['@types', '@oclif', 'kysely', 'hono', 'zod']) {
    symlinkSync(join(ROOT, 'node_modules', name), join(box.work, 'node_modules', name));
  }
  box.write('package.json', '{"type": "module"}');
  cpSync(join(ROOT, 'examples/plugin-hello/tsconfig.json'), join(box.work, 'tsconfig.json'));
  const node = (...args) => spawnSync(process.execPath, args, {cwd: box.work, encoding: 'utf8'});
  return {box, node};
}

test('the kit has every released value, and the manual names each one that it has', () => {
  const {box, node} = pluginFolder();
  box.write(
    'list.js',
    `import * as kit from 'hermes/kit'; console.log(Object.keys(kit.default).filter((name) => kit[name]).join())`,
  );
  const names = node('list.js').stdout.trim().split(',');
  expect(names).toEqual(expect.arrayContaining(RELEASED_VALUES));
  expect(names.filter((name) => !manual.includes(`\`${name}`))).toEqual([]);
});

test("both sides compile against the manual's declarations, and against the built-in ones", () => {
  const {box, node} = pluginFolder();
  box.write('src/contract.ts', /```ts\n(import 'hermes\/kit';.*?)```/s.exec(manual)[1]);
  box.write(
    'src/register.ts',
    `import type {HomeMove, ProviderDefinition, RegisterHook} from 'hermes/kit';
    export type Released = [HomeMove, ProviderDefinition];
    export const register: RegisterHook = async ({api}) => {
      api.registerService('notes', () => ({find: async (word) => [word.trim()]}));
      api.registerMethod('notes.count', () => 3);
      api.on('note_added', ({text}) => text.trim());
      await api.emit('note_added', {text: 'a'});
      (await (await api.service('notes'))?.find('a'))?.join();
      (await api.runtime.request('notes.count', {tag: 'a'})).toFixed();

      (await api.service('model-catalog')).providers();
      (await api.service('kanban'))?.currentBoard().trim();
      api.registerService('delivery:post', () => ({send: (target, text) => target.trim() + text.trim()}));
      api.on('doctor', ({add}) => add({name: 'queue', run: () => ({status: 'ok', message: 'Fine.'})}));
      api.on('transform_tool_result', ({content}) => ({content: content.trim()}));

      api.registerService('undeclared', () => 1);
      (await api.service<number>('undeclared'))?.toFixed();
      api.registerMethod('undeclared', () => 1);
      await api.runtime.request('undeclared', 1);
      api.on('undeclared', ({anything}) => anything);
      await api.emit('undeclared', {anything: 1});

      // @ts-expect-error
      api.registerService('notes', () => ({find: () => 1}));
      // @ts-expect-error
      api.registerService('delivery:post', () => ({}));
      // @ts-expect-error
      api.registerMethod('notes.count', () => 'three');
      // @ts-expect-error
      await api.emit('note_added', {text: 1});
      // @ts-expect-error
      api.on('note_added', ({title}) => title);
      // @ts-expect-error
      (await api.service('notes'))?.find(1);
      // @ts-expect-error
      (await api.service('kanban')).currentBoard();
      // @ts-expect-error
      await api.runtime.request('notes.count', {tag: 1});
      // @ts-expect-error
      await api.runtime.request('skills.pin', {name: 'a'});
    };`,
  );
  expect(node(join(ROOT, 'node_modules/typescript/bin/tsc'), '--noEmit')).toMatchObject({stdout: '', status: 0});
});
