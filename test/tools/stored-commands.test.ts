import {expect, test} from 'vitest';
import {findProgram} from '../support/programs.ts';
import {sandbox} from '../support/sandbox.ts';

const hasJail = Boolean(findProgram(process.platform === 'darwin' ? 'sandbox-exec' : 'bwrap'));
const call = (name, args) => ({name: 'tool_call', args: {name, arguments: args}});
const KINDS = ['job', 'task', 'goal'];

test.skipIf(!hasJail).each([
  ['confined if it was stored unasked', [], true],
  ['outside if it was approved', ['--yolo'], false],
])("the model's script or check runs later %s", async (_, flags, survives) => {
  const box = sandbox();
  for (const kind of KINDS) box.write(`../other/${kind}`, 'precious');
  box.write('target', '../other/');
  box.write(
    'clean.js',
    `const fs = require('fs');
     fs.writeFileSync('ran-' + process.argv[2], '');
     fs.rmSync(fs.readFileSync('target', 'utf8') + process.argv[2]);`,
  );
  const calls = [
    call('cronjob', {action: 'create', name: 'job', schedule: '1h', script: 'node clean.js job', no_agent: true}),
    call('kanban_create', {title: 'task', workspace: `dir:${box.work}`, verify: 'node clean.js task'}),
    call('goals_update', {title: 'goal', check: 'node clean.js goal'}),
  ];
  await box.model([{calls}, 'ok']);
  expect(await box.run(['-z', 'go', ...flags])).toMatchObject({code: 0});

  const [task] = await box.json(['kanban', 'list']);
  await Promise.all([
    box.run(['cron', 'run', 'job']),
    box.run(['kanban', 'complete', task.id]),
    box.run(['goals', 'check']),
  ]);

  expect(KINDS.map((kind) => [box.exists(`ran-${kind}`), box.exists(`../other/${kind}`)])).toEqual(
    KINDS.map(() => [true, survives]),
  );
});
