import {join} from 'node:path';
import {expect, test} from 'vitest';
import {ROOT, sandbox} from '../../../../test/support/sandbox.ts';
import {brightness} from '../../src/skins/color.ts';
import {listSkins, loadTheme, openSkin} from '../../src/skins/index.ts';
import {parseStyle} from '../../src/skins/style.ts';

const profileIn = (home, env = {}) => ({home, env: (name) => env[name], get: () => 'default'});

function load(content, env = {COLORTERM: 'truecolor'}) {
  const box = sandbox();
  const path = box.write(join(box.home, 'skins', 'Mine.yml'), content);
  return {path, ...loadTheme({profile: profileIn(box.home, env), name: 'mine', root: ROOT, stream: {isTTY: true}})};
}

test('each built-in skin has its own art and words, and text that suits its background', () => {
  const profile = profileIn(sandbox().home);
  const opened = listSkins(profile, ROOT).map(({name}) => openSkin(profile, ROOT, name));
  expect(opened.flatMap(({warnings}) => warnings)).toEqual([]);
  expect(new Set(opened.flatMap(({skin}) => [skin.banner_hero, skin.branding.welcome])).size).toBe(18);
  for (const {skin} of opened) {
    const background = skin.name.includes('light') ? 1 : 0;
    for (const key of ['banner_text', 'banner_dim', 'ui_accent', 'ui_error', 'ui_warn', 'prompt']) {
      const contrast = Math.abs(brightness(parseStyle(skin.colors[key]).foreground) - background);
      expect(contrast, `${skin.name} ${key}`).toBeGreaterThan(0.45);
    }
  }
});

const SKIN = `colors:
  prompt: "#FF10FF"
  voice_status_bg: "#000"
branding:
  goodbye: "Bye\\e[2J"
banner_logo: |
  [bold red]A
  B[/] \\[x]
`;

test.each([
  ['UTF-8', SKIN],
  ['a code block', ['```yaml', SKIN, '```', ''].join('\n')],
  ['UTF-16 with CRLF', Buffer.from(`\ufeff${SKIN.replaceAll('\n', '\r\n')}`, 'utf16le')],
])('a skin saved as %s inherits what it lacks', (_, content) => {
  const {theme, warnings} = load(content);
  expect(warnings).toEqual([]);
  expect(theme.branding).toMatchObject({goodbye: 'Bye␛[2J', agent_name: 'Hermes'});
  expect(theme.art('banner_logo')[0]).toBe('\x1b[31m\x1b[1mA\x1b[22m\x1b[39m');
  expect(theme.art('banner_logo')[1]).toContain('[x]');
});

test.each([
  [{COLORTERM: 'truecolor'}, '\x1b[38;2;255;16;255mx\x1b[39m'],
  [{TERM: 'xterm-256color'}, '\x1b[38;5;201mx\x1b[39m'],
  [{TERM: 'xterm'}, '\x1b[35mx\x1b[39m'],
  [{COLORTERM: 'truecolor', NO_COLOR: '1'}, 'x'],
])('colours under %j', (env, painted) => {
  expect(load(SKIN, env).theme.paint('prompt', 'x')).toBe(painted);
});

test.each([
  ['colors:\n  prompt: #FF00FF', 'colors.prompt is empty. Put its value in quotes'],
  ['colors:\n  prompt: "#FF00F"', 'colors.prompt is "#FF00F"'],
  ['spinner:\n  wings: ["<", ">"]', 'spinner.wings[0] must be a pair'],
  ['spinner:\n  style: comet', 'spinner.style must be one of dots'],
  ['- a', 'The file must hold'],
  ['name: a\n b: c', '(2:'],
  ['#'.repeat(100_001), 'larger than 100 kB'],
])('bad skin %# names its file and fault, and falls back', (content, fault) => {
  const {theme, warnings, path} = load(content);
  expect(theme.name).toBe('default');
  expect(warnings[0]).toContain(path);
  expect(warnings[0]).toContain(fault);
});

test('an unknown key is a warning only', () => {
  const {theme, warnings} = load('colours:\n  prompt: red');
  expect(theme.name).toBe('Mine');
  expect(warnings[0]).toContain('colours');
});

test('skin use, list and preview', async () => {
  const box = sandbox();
  expect(await box.json(['skin', 'use', 'ARES'])).toMatchObject({name: 'ares'});
  const refused = await box.run(['skin', 'use', 'nope']);
  expect(refused).toMatchObject({code: 2, stderr: expect.stringContaining('poseidon')});
  const {skins} = await box.json(['skin', 'list']);
  expect(skins.filter(({active}) => active).map(({name}) => name)).toEqual(['ares']);
  const {stdout} = await box.run(['skin', 'preview']);
  expect(stdout).toContain('╭─ Ares');
  expect(stdout).not.toContain('\x1b');
});
