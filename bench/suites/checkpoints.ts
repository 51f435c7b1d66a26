import {rmSync} from 'node:fs';
import {join} from 'node:path';
import {ANSWER} from '../bench.ts';
import {put} from '../folders.ts';
import {check, OURS_ALONE, type Suite, shared, unable} from '../measure.ts';

const FILES = 50_000;
const SOURCE = 'export const greeting = "The quick brown fox jumps over the lazy dog";\n'.repeat(30);

export const checkpoints: Suite = async (bench) => {
  if (!bench.isOurs) unable(OURS_ALONE);
  let edits = 0;
  const user = await bench.user(({toolResults}) =>
    toolResults.length > 0 ? ANSWER : {calls: [bench.agent.shellCall(`echo ${edits++} >> README.md`)]},
  );
  for (let n = 0; n < FILES; n++) {
    put(join(user.cwd, `package-${n % 40}`, `module-${n % 2000}`, `file-${n}.js`), `// ${n}\n${SOURCE}`);
  }
  put(join(user.cwd, '.gitignore'), 'dist/\n*.log\n');
  put(join(user.cwd, 'dist', 'index.js'), SOURCE);
  await user.commit();
  // A clone has its objects in a pack.
  await user.exec('git', 'gc', '--quiet');

  /** From the request for the command until its result, and from then until Hermes has ended. */
  async function edit(flag: string) {
    const {turns} = await user.ask(undefined, [flag]);
    const [asked = 0, answered = 0] = turns.map(({receivedAt}) => receivedAt);
    return {stepMs: answered - asked, endMs: performance.now() - answered};
  }

  async function added() {
    const without = await edit('--no-checkpoints');
    const {stepMs, endMs} = await edit('--checkpoints');
    const {stdout} = await user.run('checkpoints', 'diff');
    check(stdout.includes(`+${edits - 1}`), 'saved no checkpoint');
    return {stepMs: stepMs - without.stepMs, endMs: endMs - without.endMs};
  }

  const later = shared(added);
  return [
    {
      work: 'First checkpoint in a git repository of 50,000 files',
      unit: 'ms',
      target: 25,
      maxSamples: 5,
      async sample() {
        rmSync(join(user.home, '.hermes', 'checkpoints'), {recursive: true, force: true});
        return (await added()).stepMs;
      },
    },
    {
      work: 'A later checkpoint there',
      unit: 'ms',
      target: 8,
      maxSamples: 5,
      sample: async () => (await later.take()).stepMs,
    },
    {
      work: 'Finding what a command changed there, at the end of the turn',
      unit: 'ms',
      target: 8,
      maxSamples: 5,
      isWarm: true,
      sample: async () => (await later.latest()).endMs,
    },
  ];
};
