import {join} from 'node:path';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {KILLS, TIMEOUT} from '../../../test/faults/killer.ts';
import {ROOT} from '../../../test/support/sandbox.ts';
import {project} from './support.ts';

const path = fc.constantFrom('a', 'b', 'd', 'd/a', 'd/e', 'd/e/f', 'with space', 'new/deep/file');
const text = fc.constantFrom('', 'one\\n', 'two\\n', 'crlf\\r\\n', '\\0\\377');
const quoted = path.map((name) => `'${name}'`);

/** Many fail, such as a write to a folder, and that is part of the test. */
const command = fc.oneof(
  fc.tuple(text, quoted).map(([content, file]) => `printf '${content}' > ${file}`),
  fc.tuple(text, quoted).map(([content, file]) => `printf '${content}' >> ${file}`),
  quoted.map((file) => `rm -rf ${file}`),
  quoted.map((folder) => `rm -f ${folder}; mkdir -p ${folder}`),
  fc.tuple(quoted, quoted).map(([from, to]) => `mv ${from} ${to}`),
  fc.tuple(fc.constantFrom('a', 'd', 'nowhere'), quoted).map(([to, link]) => `ln -sfn ${to} ${link}`),
  fc.tuple(fc.constantFrom('700', '750', '755', '777'), quoted).map(([mode, file]) => `chmod ${mode} ${file}`),
  fc.constantFrom('git add -A; git commit -qm Work', 'git gc -q --prune=now', 'git stash -qu'),
);
const call = fc.oneof(
  {arbitrary: command, weight: 3},
  path.map((name) => ({name: 'write_file', args: {path: name, content: 'one\n'}})),
  path.map((name) => ({name: 'patch', args: {path: name, old_string: 'one', new_string: 'patched'}})),
);
const round = fc.record({
  outside: fc.array(command, {maxLength: 2}),
  calls: fc.array(call, {minLength: 1, maxLength: 5}),
  /** Which process is killed, and how far through its work. */
  killed: fc.constantFrom('none', 'none', 'turn', 'rollback'),
  moment: fc.noBias(fc.integer({min: 1, max: 100})),
  goesBackTo: fc.noBias(fc.nat(100)),
});

const SETUP = `git init -q; git config core.autocrlf true; mkdir -p d/e; echo one | tee a d/a d/e/f
  printf 'crlf\\r\\n' > b; chmod 600 a; git add -A; git commit -qm Start`;

test(
  "after random edits, commands, outside changes and kills, a rollback restores the folder's bytes and modes",
  async () => {
    const config = {checkpoints: {max_snapshots: 1000}};
    const {box, sh, plan, turn, rollback, state} = await project(SETUP, {config, session: {permissions: 'yolo'}});
    const ids = async () => Array.from((await rollback('list')).matchAll(/^\d+ +(\w+)/gm), ([, id]) => id);
    const NODE_OPTIONS = `--require ${JSON.stringify(join(ROOT, 'test/faults/kill-at-step.cjs'))}`;
    const steps = {};
    const kills = {turn: 0, rollback: 0};

    /** The first run of each kind is left to finish, which counts its steps. */
    async function runUntilKilled(kind, moment, args) {
      const KILL_AT = steps[kind] ? String(Math.ceil((steps[kind] * moment) / 100)) : '';
      const {code, signal, stderr} = await box.run(args, {env: {NODE_OPTIONS, KILL_AT}});
      if (signal) kills[kind]++;
      else expect(code, stderr).toBe(0);
      steps[kind] ??= Number(stderr.match(/(\d+) steps$/)[1]);
      return signal !== null;
    }

    /** What the folder was like when each checkpoint was made. */
    const states = new Map();
    async function noteCheckpoint(before) {
      const [newest] = await ids();
      if (newest && !states.has(newest)) states.set(newest, before);
      if (JSON.stringify(state()) !== JSON.stringify(before)) expect(states.get(newest)).toEqual(before);
    }

    for (const {outside, calls, killed, moment, goesBackTo} of fc.sample(round, {seed: 15, numRuns: 2 * KILLS})) {
      sh(`set +e; ${outside.join('\n')}\ntrue`);
      const beforeTurn = state();
      plan(...calls);
      // Each command ends before Hermes takes its next step, so none outlives the kill.
      if (killed === 'turn') await runUntilKilled(killed, moment, ['-z', 'Go on', '--yolo']);
      else await turn(...calls);
      await noteCheckpoint(beforeTurn);

      const listed = await ids();
      // Half of the rollbacks go to the newest checkpoint.
      const index = goesBackTo % 2 ? 0 : goesBackTo % listed.length;
      if (!listed[index]) continue;
      const beforeRollback = state();
      const isCutShort =
        killed !== 'rollback' || (await runUntilKilled(killed, moment, ['checkpoints', 'restore', `${index + 1}`]));
      // Until a rollback is complete, the same number means the same checkpoint.
      if (isCutShort && (await ids()).length === listed.length) await rollback(`${index + 1}`);
      expect(state()).toEqual(states.get(listed[index]));
      await noteCheckpoint(beforeRollback);
    }

    for (const [id, expected] of states) {
      await rollback(id);
      expect(state()).toEqual(expected);
    }
    expect(Math.min(kills.turn, kills.rollback)).toBeGreaterThan(KILLS / 10);
  },
  TIMEOUT,
);
