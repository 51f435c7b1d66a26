import {join} from 'node:path';
import {setTimeout} from 'node:timers/promises';
import {put, ROOT} from '../folders.ts';
import {check, type Suite, shared} from '../measure.ts';
import {MCP_NAME} from '../peers/contender.ts';

export const skills: Suite = async (bench) => {
  const {skillsFolder, lacksMcp} = bench.agent;
  const plain = await bench.user();
  const collector = await bench.user(undefined, {mcpServer: join(ROOT, 'bench', 'mcp-server.cjs')});
  for (let n = 0; n < 1000; n++) {
    const description = `Handle task ${n} from start to end, with the checks that it needs and the usual pitfalls`;
    const body = `Do the next step of task ${n}.\n`.repeat(100);
    put(
      join(collector.home, skillsFolder, `category-${n % 20}`, `skill-${n}`, 'SKILL.md'),
      `---\nname: skill-${n}\ndescription: ${description}\n---\n${body}`,
    );
  }
  // We do not cache a file that changed in the last two seconds.
  if (bench.isOurs) await setTimeout(2100);

  const run = shared(async () => {
    const {ms, request} = await collector.ask();
    check(/(skill|category)-\d/.test(request), 'did not tell the model of the skills');
    check(lacksMcp || request.includes(MCP_NAME), 'did not tell the model of the MCP server');
    return {addedMs: ms - (await plain.ask()).ms, bytes: Buffer.byteLength(request)};
  });
  const note = lacksMcp ? 'skills only, as it has no MCP client' : undefined;
  return [
    {
      work: '1,000 skills and 50 MCP tools, added to a one-shot',
      unit: 'ms',
      target: 1.5,
      sample: async () => (await run.take()).addedMs,
      note,
    },
    {
      work: 'First request, 1,000 skills and 50 MCP tools',
      unit: 'bytes',
      target: 12_000,
      sample: async () => (await run.latest()).bytes,
      maxSamples: 1,
      isWarm: true,
      note,
    },
  ];
};
