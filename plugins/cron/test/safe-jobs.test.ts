import {readdirSync} from 'node:fs';
import {basename, dirname, join} from 'node:path';
import {expect, test} from 'vitest';
import {addPlugin} from '../../../test/support/plugins.ts';
import {startRuntime} from '../../../test/support/runtime.ts';
import {sandbox} from '../../../test/support/sandbox.ts';
import cron from '../src/register.ts';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const fromNow = (ms) => new Date(Date.now() + ms).toISOString();
const fileOf = (box) => join(box.home, 'cron', 'jobs.json');
const jobsOf = (box) => JSON.parse(box.read(fileOf(box))).jobs;
const store = (box, jobs) =>
  box.write(
    fileOf(box),
    JSON.stringify({
      jobs: jobs.map((job) => ({name: job.id, prompt: job.id, state: 'scheduled', workdir: box.work, ...job})),
    }),
  );
const once = (ms) => ({schedule: {kind: 'once', run_at: fromNow(ms)}, next_run_at: fromNow(ms)});
const every = (minutes) => ({schedule: {kind: 'interval', minutes, display: `every ${minutes}m`}});

test.each([
  [{action: 'create', schedule: 'every 1m', prompt: 'p'}, true],
  [{action: 'create', schedule: '0 9 * * *', prompt: 'p', repeat: 5}, true],
  [{action: 'create', schedule: 'in 1h', prompt: 'p'}, false],
  [{action: 'create', schedule: 'every 1m', prompt: 'p', repeat: 1}, false],
  [{action: 'create', schedule: 'every 1m', script: 'date', no_agent: true}, false],
  [{action: 'update', job_id: 'single', schedule: 'every 1m'}, true],
  [{action: 'update', job_id: 'free', no_agent: false}, true],
  [{action: 'update', job_id: 'paid', schedule: 'every 1m'}, true],
  [{action: 'update', job_id: 'paid', prompt: 'Shorter'}, false],
  [{action: 'resume', job_id: 'resting'}, true],
  [{action: 'pause', job_id: 'paid'}, false],
  [{action: 'remove', job_id: 'single'}, true],
])('whether %j asks: %s', async (args, asks) => {
  const box = sandbox();
  store(box, [
    {id: 'single', ...once(DAY)},
    {id: 'free', ...every(60), script: 'date', no_agent: true},
    {id: 'paid', ...every(60)},
    {id: 'resting', ...every(60), state: 'paused', enabled: false},
  ]);
  const before = box.read(fileOf(box));
  await box.model([{calls: [{name: 'cronjob', args}]}, 'ok']);
  const {denied} = await (await (await startRuntime(box, {cron})).session()).submit('go');
  expect({denials: denied.length, isSame: box.read(fileOf(box)) === before}).toEqual({
    denials: Number(asks),
    isSame: asks,
  });
});

test('an allowed recurring job is made, and its own session removes and restores it', async () => {
  const box = sandbox();
  const call = (args) => ({calls: [{name: 'cronjob', args}]});
  const actions = ['remove', 'restore'].map((action) => call({action, job_id: 'mine'}));
  const server = await box.model([
    call({action: 'create', schedule: '1h', prompt: 'p', name: 'mine'}),
    ...actions,
    'ok',
  ]);
  expect((await box.run(['-z', 'go', '--allow', 'tool:cronjob:call a model *'])).code).toBe(0);
  expect(server.requests[3].toolResults.map((text) => text.split(' ')[0])).toEqual(['Created', 'Removed', 'Restored']);
  expect(jobsOf(box)).toMatchObject([{name: 'mine', state: 'scheduled'}]);
});

test('a removed job and an earlier version come back, and a job that has run does not run again', async () => {
  const box = sandbox();
  store(box, [
    {id: 'report', ...every(60), origin: {kept: true}, next_run_at: fromNow(MINUTE)},
    {id: 'single', ...once(-MINUTE), script: 'echo ran >> runs', no_agent: true},
  ]);
  for (const job of ['report', 'single']) await box.json(['cron', 'edit', job, '--prompt', 'Second']);
  await box.json(['cron', 'remove', 'report']);
  await box.json(['cron', 'tick']);
  expect(await box.json(['cron', 'history', 'report'])).toMatchObject([
    {number: 1, before: 'remove'},
    {number: 2, before: 'edit'},
  ]);

  expect(await box.json(['cron', 'restore', 'report'])).toMatchObject({
    prompt: 'Second',
    state: 'scheduled',
    origin: {kept: true},
  });
  expect(await box.json(['cron', 'restore', 'report', '2'])).toMatchObject({prompt: 'report'});
  expect(await box.json(['cron', 'restore', 'single'])).toMatchObject({prompt: 'single', state: 'completed'});
  expect(await box.json(['cron', 'tick'])).toEqual([]);
  expect([jobsOf(box).length, box.read('runs')]).toEqual([2, 'ran\n']);
});

test('a one-time job past its grace is reported as missed; one within it, or a recurring one, runs and is told', async () => {
  const box = sandbox();
  addPlugin(
    box,
    'post',
    `api.registerService('delivery:post', () => ({send: (to, text) => fs.appendFileSync('sent', text)}));`,
  );
  const server = await box.model(() => 'Done');
  store(box, [
    {id: 'maintenance', ...once(-21 * DAY), deliver: 'post:ops', script: 'touch ran'},
    {id: 'slightly', ...once(-10 * MINUTE)},
    {id: 'hourly', ...every(60), next_run_at: fromNow(-21 * DAY)},
    {id: 'punctual', ...once(-1000)},
  ]);
  expect((await box.run(['cron', 'tick'])).code).toBe(1);
  const told = server.requests.map(({body, raw}) => [body.messages[1].content, raw.includes('This run is late.')]);
  expect(Object.fromEntries(told)).toEqual({slightly: true, hourly: true, punctual: false});
  expect(box.read('sent')).toMatch(/^The job "maintenance" was missed, and did not run: It was due \d{4}-/);
  expect(box.exists('ran')).toBe(false);
  expect(await box.json(['cron', 'tick'])).toEqual([]);
  expect((await box.json(['cron', 'list']))[0]).toMatchObject({
    id: 'maintenance',
    last_status: 'missed',
    enabled: false,
  });

  expect(await box.json(['cron', 'run', 'maintenance'])).toMatchObject({ok: true, output: 'Done'});
});

test('runs that were planned while the clock was ahead are worked out again, and the others stay', async () => {
  const box = sandbox();
  const daily = {schedule: {kind: 'cron', expr: '0 9 * * *'}};
  const [ahead, soon] = [fromNow(365 * DAY), fromNow(5 * MINUTE)];
  store(box, [
    {id: 'a', ...every(10), next_run_at: ahead},
    {id: 'b', ...daily, next_run_at: ahead},
    {id: 'c', ...every(10), next_run_at: soon},
    {id: 'd', ...once(365 * DAY), next_run_at: ahead},
  ]);
  await box.json(['cron', 'tick']);
  const [a, b, ...others] = jobsOf(box).map(({next_run_at}) => next_run_at);
  expect([a <= fromNow(10 * MINUTE), b <= fromNow(2 * DAY), ...others]).toEqual([true, true, soon, ahead]);
});

test('the outputs that were made last are kept, whatever the dates in their names', async () => {
  const box = sandbox();
  box.configure({cron: {output_retention: 2}});
  store(box, [{id: 'job', ...every(10), script: 'echo $HERMES_CRON_JOB', no_agent: true}]);
  for (const year of [2098, 2099]) box.write(join(box.home, 'cron', 'output', 'job', `${year}-01-01.md`), 'old');
  const run = async () => (await box.json(['cron', 'run', 'job'])).output_path;
  const first = await run();
  const kept = () => readdirSync(dirname(first)).filter((name) => name.endsWith('.md'));
  expect(kept()).toEqual([basename(first), '2099-01-01.md']);
  const second = await run();
  expect(kept()).toEqual([basename(first), basename(second)]);
  expect(box.read(second)).toBe('job\n');
});
