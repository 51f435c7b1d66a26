import {execFile} from 'node:child_process';
import {mkdirSync, readdirSync, readFileSync, symlinkSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {promisify} from 'node:util';
import {expect, test} from 'vitest';
import {addPlugin} from '../support/plugins.ts';
import {ROOT, sandbox} from '../support/sandbox.ts';

const exec = promisify(execFile);
const call = (name, args = {}) => ({calls: [{name, args}]});
const repeatResult = ({toolResults}) => toolResults.at(-1);

function link(box, name, target = join(ROOT, 'node_modules', name)) {
  const path = join(box.work, 'node_modules', name);
  mkdirSync(dirname(path), {recursive: true});
  symlinkSync(target, path);
}

/** Runs a program that has the checkout as its `hermes`, and returns the JSON that it prints. It must end by itself. */
async function runProgram(box, code) {
  link(box, 'hermes', ROOT);
  const {stdout, ...ending} = await box.run([], {bin: box.write('program.mjs', code)});
  expect(ending).toEqual({code: 0, signal: null, stderr: ''});
  return JSON.parse(stdout);
}

test('a script outside the checkout imports the packed package, runs a tool of its own, and passes tsc', async () => {
  const box = sandbox();
  const pack = ['pack', '--silent', '--ignore-scripts', '--pack-destination', box.folder];
  const tarball = (await exec('npm', pack, {cwd: ROOT, env: box.env})).stdout.trim();
  const installed = join(box.work, 'node_modules', 'hermes');
  mkdirSync(installed, {recursive: true});
  await exec('tar', ['-xzf', join(box.folder, tarball), '-C', installed, '--strip-components=1']);
  // The checkout's copies stand in for a download, and the package's development tools stay out of reach.
  const {dependencies} = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  for (const name of [...Object.keys(dependencies), 'bindings', '@types/node']) link(box, name);

  box.write('package.json', '{"type": "module"}');
  const compilerOptions = {module: 'nodenext', target: 'es2023', strict: true, types: ['node']};
  box.write('tsconfig.json', JSON.stringify({compilerOptions, files: ['script.ts']}));
  box.write(
    'script.ts',
    `import {openHermes, type ToolDefinition} from 'hermes';
     import type {TestOptions} from 'hermes/testing';
     const double: ToolDefinition<{n: number}> = {
       name: 'double', description: 'Double a number', readOnly: true,
       parameters: {type: 'object', properties: {n: {type: 'number'}}},
       run: ({n}) => String(2 * n),
     };
     const hermes = await openHermes({home: process.argv[2]});
     const session = await hermes.session({cwd: '.', tools: [double]});
     const seen: string[] = [];
     const response = await session.prompt('Double 21', {
       onEvent: (event) => event.type === 'tool.complete' && seen.push(event.name),
       signal: new AbortController().signal,
     });
     await hermes.close();
     console.log(response.status, response.message, ...seen);
     // @ts-expect-error The types are real ones, and not \`any\`.
     const wrong: number = response.message;
     // @ts-expect-error
     const mistaken: TestOptions = {defaults: {permissions: 'all'}};`,
  );
  const tsc = join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc');
  expect(await box.run([], {bin: tsc})).toMatchObject({code: 0, stdout: ''});
  await box.model([call('double', {n: 21}), repeatResult]);
  expect(await box.run([box.home], {bin: 'script.js', env: {HOME: box.work}})).toMatchObject({
    code: 0,
    stdout: 'completed 42 double\n',
    stderr: '',
  });
});

test('two homes work side by side, nothing global changes, and the process ends after close', async () => {
  const [one, two] = [sandbox(), sandbox()];
  for (const box of [one, two]) {
    const command = 'sleep 600 >/dev/null 2>&1 & echo "$HERMES_HOME $PWD"';
    await box.model([call('terminal', {command}), repeatResult], {config: {terminal: {timeout: 77}}});
  }
  addPlugin(
    two,
    'only-two',
    `api.registerSlashCommand({name: 'two', description: '', category: '', run: () => 'Two'});`,
  );
  const places = [one, two].map(({home, work}) => ({home, cwd: work}));
  const {before, after, results} = await runProgram(
    one,
    `const globals = () => ({
       env: {...process.env}, cwd: process.cwd(), oclif: globalThis.oclif,
       listeners: process.eventNames().map((name) => [String(name), process.listenerCount(name)]),
     });
     process.stdout; process.stderr;
     const before = globals();
     const {openHermes} = await import('hermes');
     const all = await Promise.all(${JSON.stringify(places)}.map(openHermes));
     const results = await Promise.all(all.map(async (hermes) => {
       const session = await hermes.session({permissions: 'yolo'});
       const {message} = await session.prompt('Go');
       return [message.trim(), (await session.command('/two')).handled, (await hermes.saved.list()).length];
     }));
     const after = globals();
     await Promise.all(all.map((hermes) => hermes.close()));
     console.log(JSON.stringify({before, after, results}));`,
  );
  expect(after).toEqual(before);
  expect(results).toEqual(
    places.map(({home, cwd}, index) => [expect.stringContaining(`${home} ${cwd}`), index === 1, 1]),
  );
});

test('a profile is chosen, settings override it, an ephemeral run writes nothing, and a saved one resumes', async () => {
  const box = sandbox();
  const server = await box.model(({body}) => `${body.model} ${body.messages.length}`);
  await box.json(['profile', 'create', 'work', '--clone']);
  const results = await runProgram(
    box,
    `import {readdirSync} from 'node:fs';
     import {openHermes} from 'hermes';
     async function ask(options, opening) {
       const hermes = await openHermes(options);
       const {message} = await (await hermes.session(opening)).prompt('Hi');
       await hermes.close();
       return [message, readdirSync(hermes.home).includes('sessions.db')];
     }
     console.log(JSON.stringify([
       await ask({ephemeral: true, settings: {'model.default': 'other'}}),
       await ask({profile: 'work'}, {title: 'Mine'}),
       await ask({profile: 'work'}, {resume: 'Mine'}),
     ]));`,
  );
  expect(results).toEqual([
    ['other 2', false],
    ['test-model 2', true],
    ['test-model 4', true],
  ]);
  expect([server.requests.length, readdirSync(box.home).sort()]).toEqual([3, ['config.yaml', 'profiles']]);
});

test('a mistake is refused by name, and a plugin that fails is a notice', async () => {
  const box = sandbox();
  await box.model([]);
  addPlugin(box, 'broken', 'throw new Error("no key");');
  const results = await runProgram(
    box,
    `import {openHermes} from 'hermes';
     import {testHermes} from 'hermes/testing';
     const notices = [];
     const onNotice = ({text}) => notices.push(text);
     const refusal = (work) => work.then(() => 'accepted', (error) => error.message + ' ' + error.suggestion);
     const hermes = await openHermes({onNotice});
     const results = [
       await refusal(openHermes({hom: '.'})),
       await refusal(openHermes({profile: 'absent'})),
       await refusal(openHermes({settings: {'agent.max_turns': 'many'}})),
       await refusal(hermes.session({permission: 'read-only'})),
       await refusal(hermes.session({permissions: 'read-only'})),
       await refusal(hermes.close().then(() => hermes.close()).then(() => hermes.session())),
       await refusal(testHermes({plugin: '../plugins/broken'})),
       ...notices,
     ];
     console.log(JSON.stringify(results));`,
  );
  const expected = [
    /"hom".*home\?/,
    /no profile "absent"/,
    /agent\.max_turns/,
    /"permission".*permissions\?/,
    /^accepted$/,
    /closed/,
    /broken is not loaded: no key/,
    /broken is not loaded: no key/,
  ];
  expect(results).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('the example runs', async () => {
  const box = sandbox();
  await box.model([call('count_stock', {item: 'lamp'}), repeatResult]);
  expect(await box.run([], {bin: join(ROOT, 'examples', 'library', 'stock.mjs')})).toMatchObject({
    code: 0,
    stdout: '12 in stock\n',
  });
});
