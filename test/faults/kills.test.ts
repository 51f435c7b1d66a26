import {once} from 'node:events';
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import Database from 'better-sqlite3';
import {expect, test} from 'vitest';
import {parse} from 'yaml';
import {jsonLines, sandbox} from '../support/sandbox.ts';
import {KILLS, killer, moments, TIMEOUT} from './killer.ts';
import {filesIn} from './support.ts';

const STEPS = 4;

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function killedAfter(ms, {child, done}) {
  await Promise.race([done, sleep(ms)]);
  child.kill('SIGKILL');
  return done;
}

function expectSound(path) {
  const db = new Database(path);
  expect(db.pragma('integrity_check', {simple: true})).toBe('ok');
  db.close();
}

/** No acknowledged change is missing, and the kills came both before and after changes took effect. */
function expectKept(changes) {
  expect(changes.filter(({isAcknowledged, isThere}) => isAcknowledged && !isThere)).toEqual([]);
  const killed = changes.filter(({isKilled}) => isKilled);
  expect(new Set(killed.map(({isThere}) => isThere))).toEqual(new Set([true, false]));
}

test('runs killed at random resume, keep what they reported, and run no tool twice', {timeout: TIMEOUT}, async () => {
  const box = sandbox();
  let calls = 0;
  const server = await box.model(
    ({body}) => {
      const sincePrompt = body.messages.length - body.messages.findLastIndex(({role}) => role === 'user');
      if (sincePrompt > STEPS * 2) return 'done';
      return {calls: [{name: 'terminal', args: {command: `echo call-${++calls}. | tee -a calls.log`}}]};
    },
    {config: {model: {context_length: 2_000_000}}},
  );
  await box.run(['-z', 'start']);
  /** Its first event shows that start-up is over. */
  async function start(prompt) {
    const started = box.start(['-c', '-z', prompt, '--json']);
    await once(started.child.stdout, 'data');
    return started;
  }
  const measured = await start('again');
  const usual = await timed(() => measured.done);

  const reported = [];
  let cutShort = 0;
  for (const [round, moment] of moments.entries()) {
    const prompt = `prompt-${round}.`;
    const {stdout, signal, code} = await killedAfter(usual * moment, await start(prompt));
    if (!signal) expect(code, stdout).toBe(0);
    const events = jsonLines(stdout.slice(0, stdout.lastIndexOf('\n') + 1)).map(({data}) => data);
    const results = events
      .filter(({type}) => type === 'tool.complete')
      .map(({output}) => output.match(/call-\d+\./)[0]);
    if (results.length > 0) reported.push({prompt, results});
    if (signal && results.length > 0) cutShort++;
  }

  // The server refuses a history in which a call lacks its result.
  expect(await box.run(['-c', '-z', 'finish'])).toMatchObject({code: 0, stdout: 'done\n'});
  const {raw, toolResults} = server.requests.at(-1);
  expect(cutShort).toBeGreaterThan(0);
  expect(reported.filter(({prompt}) => !raw.includes(prompt))).toEqual([]);
  const kept = toolResults.join('\n');
  expect(reported.flatMap(({results}) => results).filter((result) => !kept.includes(result))).toEqual([]);
  const ran = box.read('calls.log').trim().split('\n');
  expect(ran).toEqual([...new Set(ran)]);
  expect(ran.filter((call) => !raw.includes(`echo ${call}`))).toEqual([]);
  expectSound(join(box.home, 'sessions.db'));
});

test('config writes killed at random leave the files whole, and block no later write', {timeout: TIMEOUT}, async () => {
  const box = sandbox();
  const config = box.write(join(box.home, 'config.yaml'), '# my settings\nmine:\n  kept: true\n');
  const env = box.write(join(box.home, '.env'), '# my keys\nKEPT=1\n');
  const {run, isDone} = killer(box);

  const changes = [];
  for (let round = 0; !isDone(); round++) {
    const [kind, key] = round % 2 ? ['env', `KEY_${round}`] : ['config', `mine.key_${round}`];
    changes.push({round, ...(await run(kind, ['config', 'set', key, 'saved', '--force']))});
    expect(box.read(config)).toMatch(/^# my settings\nmine:\n {2}kept: true\n( {2}key_\d+: saved\n)*$/);
    expect(box.read(env)).toMatch(/^# my keys\nKEPT=1\n(KEY_\d+=saved\n)*$/);
  }

  const saved = box.read(config) + box.read(env);
  expectKept(changes.map((change) => ({...change, isThere: new RegExp(`_${change.round}\\b`).test(saved)})));
  await box.json(['config', 'set', 'agent.max_turns', '9999']);
  expect(parse(box.read(config)).agent.max_turns).toBe(9999);
});

test('board changes killed at random happen whole or not at all', {timeout: TIMEOUT}, async () => {
  const box = sandbox();
  const {run, isDone} = killer(box);
  const pairs = Array.from({length: 2 * KILLS + 20}).flatMap((_, index) => [
    {id: `t_parent${index}`, title: 'Parent'},
    {id: `t_child${index}`, title: 'Child', parents: [`t_parent${index}`]},
  ]);
  await box.json(['kanban', 'import'], {input: JSON.stringify(pairs)});
  const batch = (round) => box.write('batch.csv', `title\n${`Batch ${round}\n`.repeat(300)}`);
  const titled = (tasks, wanted) => [...tasks.values()].filter(({title}) => title === wanted);
  const eventsOf = (task, wanted) => task?.events.filter(({kind}) => kind === wanted) ?? [];
  /** Each kind of change: its command, and for each of its parts whether that is on the board. */
  const kinds = {
    create: (round) => [
      ['create', `New ${round}`, '--parent', `t_child${round}`],
      (tasks) => {
        const [task] = titled(tasks, `New ${round}`);
        return [task, task?.parents[0], eventsOf(task, 'created')[0]];
      },
    ],
    comment: (round) => [
      ['comment', `t_child${round}`, 'A remark'],
      (tasks) => [tasks.get(`t_child${round}`).comments[0], eventsOf(tasks.get(`t_child${round}`), 'commented')[0]],
    ],
    complete: (round) => [
      ['complete', `t_parent${round}`, '--summary', 'Finished'],
      (tasks) => {
        const [parent, child] = [tasks.get(`t_parent${round}`), tasks.get(`t_child${round}`)];
        return [parent.status === 'done', parent.runs[0], eventsOf(parent, 'completed')[0], child.status === 'ready'];
      },
    ],
    import: (round) => [
      ['import', batch(round)],
      (tasks) => {
        const all = titled(tasks, `Batch ${round}`);
        return [all[0], all[299], eventsOf(all[299], 'created')[0]];
      },
    ],
    board: (round) => [
      ['boards', 'create', `board-${round}`, '--name', `Board ${round}`],
      (_, boards) => [boards.some(({name}) => name === `Board ${round}`)],
    ],
  };

  const changes = [];
  for (let round = 0; !isDone(); round++) {
    const [kind, plan] = Object.entries(kinds)[round % 5];
    const [args, parts] = plan(round);
    changes.push({args, parts, ...(await run(kind, ['kanban', ...args]))});
  }

  const tasks = new Map(jsonLines((await box.run(['kanban', 'export'])).stdout).map((task) => [task.id, task]));
  const boards = await box.json(['kanban', 'boards', 'list']);
  const found = changes.map(({parts, ...change}) => ({...change, parts: parts(tasks, boards).map(Boolean)}));
  expect(found.filter(({parts}) => new Set(parts).size > 1)).toEqual([]);
  expectKept(found.map((change) => ({...change, isThere: change.parts[0]})));
  for (const {db_path} of boards) expectSound(db_path);
});

test('curator moves killed at random lose no skill, and no record of one', {timeout: TIMEOUT}, async () => {
  const box = sandbox();
  const {run, isDone} = killer(box);
  const path = (...parts) => join(box.home, 'skills', ...parts);
  const names = ['a', 'b', 'c', 'd'];
  const filesOf = (name) => ({'SKILL.md': `---\ndescription: Skill ${name}\n---\n${name}`, 'run.sh': `echo ${name}`});
  for (const name of names) {
    for (const [file, text] of Object.entries(filesOf(name))) box.write(path('ops', name, file), text);
  }
  const usage = Object.fromEntries(names.map((name, use_count) => [name, {created_by: 'agent', use_count}]));
  box.write(path('.usage.json'), JSON.stringify(usage));
  await box.json(['curator', 'status']);
  const placesOf = (name) => [path('ops', name), path('.archive', name)].filter(existsSync);
  const isActive = (name) => existsSync(path('ops', name));

  const changes = [];
  let backup = await box.json(['curator', 'backup']);
  for (let round = 0; !isDone(); round++) {
    const name = names[round % names.length];
    if (round % 3 === 2) {
      const {isKilled} = await run('rollback', ['curator', 'rollback', '--id', backup.id, '--yes']);
      const {stderr} = await box.run(['curator', 'status']);
      const remedy = stderr.match(/cut short.*undo it with `hermes (.*)`/s)?.[1];
      if (remedy) await box.json([...remedy.split(' '), '--yes']);
      if (!isKilled) expect(remedy).toBeUndefined();
      backup = await box.json(['curator', 'backup']);
    } else {
      const wasActive = isActive(name);
      const verb = !wasActive ? 'restore' : round % 3 ? 'prune' : 'archive';
      const outcome = await run(verb, ['curator', verb, name, ...(verb === 'prune' ? ['--yes'] : [])]);
      changes.push({...outcome, isThere: isActive(name) !== wasActive});
    }
    for (const name of names) expect(placesOf(name).map(filesIn), `round ${round}`).toEqual([filesOf(name)]);
  }

  expectKept(changes);
  for (const name of names.filter((name) => !isActive(name))) await box.json(['curator', 'restore', name]);
  expect(JSON.parse(box.read(path('.usage.json')))).toMatchObject(usage);
  expect(await box.json(['curator', 'status'])).toMatchObject({counts: {archived: 0}});
});
