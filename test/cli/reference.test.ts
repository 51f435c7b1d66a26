import {join} from 'node:path';
import {expect, test} from 'vitest';
import {ROOT} from '../support/sandbox.ts';
import {commands} from './manifests.ts';

const INTRODUCTION = `# Commands

Every command also takes \`--json\`, \`--profile\`, \`--set\`, \`--trust-project\` and \`--verbose\`, and \`--help\` explains its flags. This page is generated: \`npm test -- test/cli/reference --update\`.
`;
const COMMON_FLAGS = ['json', 'profile', 'set', 'trust-project', 'verbose'];

const cell = (text) => text.replaceAll('|', '\\|').replaceAll('<%= config.bin %>', 'hermes');

function row({id, args, flags, summary, strict}) {
  const words = Object.values(args)
    .filter(({hidden}) => !hidden)
    .map(({name, required}) => (required ? name.toUpperCase() : `[${name.toUpperCase()}]`));
  const usage = [...id.split(':'), ...words].join(' ') + (strict === false && words.length > 0 ? '...' : '');
  const options = Object.values(flags)
    .filter(({name, hidden}) => !hidden && !COMMON_FLAGS.includes(name))
    .map(({name, char}) => `\`${char ? `-${char}, ` : ''}--${name}\``);
  return `| \`${usage}\` | ${cell(summary)} | ${options.join(' ')} |`;
}

test('the command reference is up to date', async () => {
  const shown = commands.filter(({hidden}) => !hidden).sort((a, b) => (a.id < b.id ? -1 : 1));
  const topicOf = ({id}) => id.split(':')[0];
  const sections = [...new Set(shown.map(topicOf))].map((topic) => {
    const rows = shown.filter((command) => topicOf(command) === topic).map(row);
    return [`## ${topic}`, '', '| Command | Does | Flags |', '| --- | --- | --- |', ...rows, ''].join('\n');
  });
  await expect([INTRODUCTION, ...sections].join('\n')).toMatchFileSnapshot(join(ROOT, 'docs', 'commands.md'));
});
