import {describe, expect, test} from 'vitest';
import {storedHome} from '../formats/stored-home.ts';
import {jsonLines, sandbox} from '../support/sandbox.ts';
import {canMount, smallDisk} from './small-disk.ts';
import {filesIn} from './support.ts';

const READS = [
  ['config get model.default', 'test-model'],
  ['sessions list', 'Habits'],
  ['sessions search rewrite', 'Notes'],
  ['sessions export -', 'Ada likes short answers'],
  ['kanban list', 'Ship it'],
  ['kanban diagnostics', 'Overdue'],
  ['goals show Launch', 'Write the parser'],
  ['audit list', 'todo'],
  ['cron list', 'summary'],
  ['curator status', 'release'],
];

/** Each with the file or folder that its message must name. */
const WRITES = [
  ['config set agent.max_turns 5', 'config.yaml'],
  ['config set GREETING hello', '.env'],
  ['profile create copy --clone-all', 'profiles'],
  ['-z hello', 'sessions.db'],
  ['kanban create Another', 'kanban.db'],
  ['kanban boards create another', 'kanban.db'],
  ['goals create Another', 'goals.db'],
  ['cron create 1h hello', 'jobs.json'],
  ['curator restore old-deploy', '.usage.json'],
  ['curator rollback --yes', 'skills'],
  ['backup --quick', 'snapshots'],
];

/** What holds data: not SQLite's shared memory, an empty file, or the ballast. */
const dataIn = (home) =>
  Object.entries(filesIn(home)).filter(([name, bytes]) => bytes !== '' && !/-shm$|filler/.test(name));

describe.skipIf(!canMount)('on a disk of its own', () => {
  test.each([
    ['full', 'fill', /no room|disk is full/],
    ['read-only', 'protect', /read-only/],
  ])('a %s home can be read and backed up, and each write says why it fails', async (_, fault, cause) => {
    const {box} = await storedHome();
    await box.json(['kanban', 'create', 'Late', '--due', '2020-01-01']);
    const disk = await smallDisk(box);
    disk[fault]();
    const before = dataIn(disk.home);

    for (const [command, shown] of READS) {
      const result = await disk.run(command.split(' '));
      expect(result, command).toMatchObject({code: 0, stdout: expect.stringContaining(shown), stderr: ''});
    }
    for (const [command, file] of WRITES) {
      const {code, stdout, stderr} = await disk.run(command.split(' '));
      expect({code, stdout}, command).toEqual({code: 1, stdout: ''});
      expect(stderr, command).toMatch(cause);
      expect(stderr, command).toContain(file);
    }
    expect(await disk.run(['backup', '-o', 'saved.zip'])).toMatchObject({code: 0, stderr: ''});

    expect(dataIn(disk.home)).toEqual(before);
    const other = sandbox();
    await other.json(['import', `${box.work}/saved.zip`]);
    expect(await other.json(['sessions', 'stats'])).toMatchObject({sessions: 6, messages: 30});
  });

  test('a profile can be deleted to make room', async () => {
    const {box} = await storedHome();
    const disk = await smallDisk(box);
    disk.fill();

    expect(await disk.run(['profile', 'delete', 'work', '-y'])).toMatchObject({code: 0, stderr: ''});
    expect(await disk.run(['config', 'set', 'agent.max_turns', '5'])).toMatchObject({code: 0});
  });

  test('a process that started on a full disk goes on by itself once there is room', async () => {
    const {box} = await storedHome();
    const disk = await smallDisk(box);
    disk.fill();
    const {child, output} = disk.start(['gateway'], {keepStdinOpen: true});
    async function ask(id, method, params = {}) {
      child.stdin.write(`${JSON.stringify({jsonrpc: '2.0', id, method, params})}\n`);
      const answer = () => jsonLines(output.stdout.replace(/.+$/, '')).find((line) => line.id === id);
      await expect.poll(answer).toBeDefined();
      return JSON.stringify(answer());
    }
    expect(await ask(1, 'session.list')).toContain('Habits');
    expect(await ask(2, 'session.create')).toContain('no room');

    disk.free();

    const {session_id} = JSON.parse(await ask(3, 'session.create')).result;
    expect((await disk.run(['sessions', 'list'])).stdout).toContain(session_id);
  });

  test('a disk that fills during a run costs no earlier step, and the session resumes', async () => {
    let disk;
    function fillAndAnswer() {
      disk.fill();
      return 'A costly answer.';
    }
    const {box, server} = await storedHome({script: [fillAndAnswer, 'Resumed.']});
    disk = await smallDisk(box);

    const {code, stderr} = await disk.run(['-r', 'Notes', '-z', 'Think hard']);
    disk.free();

    expect(code).toBe(1);
    expect(stderr).toMatch(/could not be saved.*A costly answer.*no room to write .*sessions\.db/s);
    expect(await disk.run(['-r', 'Notes', '-z', 'Again'])).toMatchObject({code: 0, stdout: 'Resumed.\n'});
    expect(server.requests[1].raw).toMatch(/Rewrote the notes.*Think hard.*Again/);
  });
});
