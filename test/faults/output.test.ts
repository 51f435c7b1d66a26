import {expect, test} from 'vitest';
import {storedHome} from '../formats/stored-home.ts';

/** As after `| head`, once that has ended. */
function runUnread(box, command) {
  const {child, done} = box.start(command.split(' '));
  child.stdout.destroy();
  return done;
}

test('a closed stdout ends a command quietly, even one that would never end', async () => {
  const {box} = await storedHome();
  for (const command of ['--version', '--help', 'sessions export -', 'kanban list --json', 'kanban board --watch']) {
    expect(await runUnread(box, command), command).toMatchObject({code: 0, stderr: ''});
  }
  expect(await runUnread(box, 'kanban show t_none --json')).toMatchObject({code: 1, stderr: ''});
});

test('a command that prints before it changes things still changes them', async () => {
  const {box} = await storedHome();

  expect(await runUnread(box, 'curator prune write-commit --yes')).toMatchObject({code: 0, stderr: ''});
  expect(await runUnread(box, 'kanban archive t_0c11 t_2e1b t_none')).toMatchObject({code: 1});

  expect((await box.json(['curator', 'list-archived'])).skills.map(({name}) => name)).toContain('write-commit');
  expect(await box.json(['kanban', 'list'])).toEqual([]);
});

test.runIf(process.platform === 'linux')('output that has no room fails the command, and says so', async () => {
  const {box} = await storedHome();
  for (const command of ['--version', 'sessions export -', '-z hello -t file']) {
    const {code, stderr} = await box.run(command.split(' '), {under: ['sh', '-c', 'exec "$@" >/dev/full', 'sh']});
    expect({code, stderr}, command).toEqual({
      code: 1,
      stderr: 'Error: Could not write the output: ENOSPC: no space left on device, write\n',
    });
  }
});
