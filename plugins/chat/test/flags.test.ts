import {expect, test} from 'vitest';
import {addPlugin} from '../../../test/support/plugins.ts';
import {jsonLines, sandbox} from '../../../test/support/sandbox.ts';

const call = (name, args) => ({calls: [{name, args}]});

test('-s, --accept-hooks, -y, --checkpoints and --max-tokens-total each reach their plugin', async () => {
  const box = sandbox();
  addPlugin(
    box,
    'probe',
    `api.on('pre_llm_call', ({session}) => ({
      context: 'downloads=' + session.setting({key: 'downloads.auto_accept', type: 'boolean', default: false, perSession: true}),
    }));`,
  );
  box.write(
    `${box.home}/skills/knots/SKILL.md`,
    '---\nname: knots\ndescription: Tie them\n---\nRabbit round the tree.',
  );
  const config = {checkpoints: {enabled: false}, hooks: {pre_llm_call: [{command: `touch ${box.work}/hooked`}]}};
  const write = (_, index) => ({
    ...call('write_file', {path: `a${index}`, content: 'x'}),
    usage: {input: 900, output: 9},
  });
  const server = await box.model((request, index) => (request.toolResults.length ? 'Done.' : write(request, index)), {
    config,
  });
  async function observe(flags) {
    const first = server.requests.length;
    const {code} = await box.run(['-z', 'go', ...flags]);
    const {raw} = server.requests[first];
    return {
      skill: raw.includes('Rabbit'),
      hook: box.exists('hooked'),
      downloads: raw.includes('downloads=true'),
      checkpoint: box.exists(`${box.home}/checkpoints`),
      stopped: code === 1,
    };
  }
  const all = (value) => ({skill: value, hook: value, downloads: value, checkpoint: value, stopped: value});
  expect(await observe([])).toEqual(all(false));
  const flags = ['-s', 'knots', '--accept-hooks', '-y', '--checkpoints', '--max-tokens-total', '500'];
  expect(await observe(flags)).toEqual(all(true));
});

test("a delegated agent's words never pass for the answer", async () => {
  const box = sandbox();
  const steps = [call('delegate_task', {goal: 'dig'}), {...call('terminal', {command: 'true'}), text: 'Child aside'}];
  await box.model((_, index) => [...steps, 'Child report', 'Mine.'][index % 4]);
  const text = await box.run(['-z', 'go']);
  expect(text.stdout).toBe('Mine.\n');
  expect(text.stderr).not.toContain('Child');

  const lines = jsonLines((await box.run(['-z', 'go', '--format', 'stream-json'])).stdout);
  expect(lines.map(({type}) => type).join(' ')).toMatch(/^system tool_use tool_result( text)+ result$/);

  const events = jsonLines((await box.run(['-z', 'go', '--json'])).stdout).map(({data}) => data);
  const said = events.filter(({type, text}) => type === 'message.complete' && text);
  expect(said.map(({text, parent_session_id}) => [text, Boolean(parent_session_id)])).toEqual([
    ['Child aside', true],
    ['Child report', true],
    ['Mine.', false],
  ]);
});
