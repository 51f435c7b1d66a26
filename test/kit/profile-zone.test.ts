import {expect, test} from 'vitest';
import {sandbox} from '../support/sandbox.ts';

test.each([
  ["the profile's zone", {timezone: 'Asia/Tokyo'}, '2099-03-01T08:00:00.000Z'],
  ["the machine's zone without one", {}, '2099-03-01T17:00:00.000Z'],
])('jobs, goals and tasks read and show dates in %s', async (_, config, moment) => {
  const box = sandbox();
  box.env.TZ = 'UTC';
  box.configure(config);
  const typed = '2099-03-01 17:00';
  box.write('tasks.csv', 'title,due\nImported,2099-03-01 5:00 pm');
  const job = await box.json(['cron', 'create', typed, 'Go']);
  const goal = await box.json(['goals', 'create', 'Goal', '--deadline', typed]);
  await box.json(['kanban', 'create', 'Task', '--due', typed]);
  await box.json(['kanban', 'import', 'tasks.csv']);

  const seconds = [goal.deadline, ...(await box.json(['kanban', 'list'])).map(({due_at}) => due_at)];
  expect([job.next_run_at, ...seconds.map((time) => new Date(time * 1000).toISOString())]).toEqual(
    Array(4).fill(moment),
  );
  for (const topic of ['cron', 'goals', 'kanban'])
    expect((await box.run([topic, 'list'])).stdout).toMatch(/ {2}2099-03-01 17:00/);
});
