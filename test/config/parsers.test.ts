import fc from 'fast-check';
import {expect, test} from 'vitest';
import {parseConfig, parseQuickly, readConfig} from '../../src/config/config-file.ts';

const VALUES = [
  ...['1', '-0', '+5', '010', '0o17', '0x1F', '0b11', '1_000', '1e3', '3.10', '.5', '.inf', '12:30', '2026-01-02'],
  ...['true', 'True', 'yes', 'off', '~', 'null', '', 'a b # note', 'a#b', 'http://h:1/v1', '${KEY}', '日本語'],
  ...[
    '"a\\n\\u00e9"',
    "'it''s'",
    '[]',
    '[a, "b*", 3]',
    '{x: 1, y: [2]}',
    '|\n      a\n\n      b',
    '>-\n      a\n      b',
  ],
  ...["'%H:%M'", '%H', '[%a]', '50 %', 'a\n      %b', 'a\n%b', '\n    %a: 1'],
  ...['\n    - a\n    - k: v', '\n  - rm *', 'a\n      b', '&x 1', '*x', '!!str 5', '[1', 'a: b', '"open'],
  ...[
    '\t1',
    'a\tb',
    '1\t# note',
    '\n\ta: 1',
    '\u00a01',
    '"\u00a0"',
    'a\r  z: 1',
    '!!int "5"',
    '! 5',
    '!own 5',
    '!!float 1.5',
    '{? a}',
    '{[a]: 1}',
    '{x: 1, x: 2}',
  ],
];

const outcome = (parse, text) => {
  try {
    const {data, warnings} = parse(text, 'config.yaml');
    return {data, warnings};
  } catch (error) {
    return error.message;
  }
};

test('the quick reader and the full parser agree on values, warnings and errors', () => {
  const line = fc.tuple(
    fc.constantFrom('a', 'b', 'c', '1', '"d.e"', 'null', '~', '<<', '? k\n  '),
    fc.constantFrom(...VALUES),
  );
  fc.assert(
    fc.property(fc.array(line, {minLength: 1, maxLength: 3}), fc.constantFrom('\n', '\r\n'), (lines, end) => {
      const text = `# top\nsection:\n${lines.map(([key, value]) => `  ${key}: ${value}\n`).join('')}`.replaceAll(
        '\n',
        end,
      );
      expect(outcome(readConfig, text)).toEqual(outcome(parseConfig, text));
    }),
    {seed: 1, numRuns: 4000},
  );
});

test('the quick parser itself reads an ordinary file', () => {
  const text = `# Settings & more!
model:
  default: "qwen3:8b"   # local
  base_url: http://localhost:1/v1?a=1&b=2
  api_key: \${KEY}
toolsets: [file, terminal]
permissions:
  allow:
    - terminal(git *)
agent: {max_turns: 5, verbose: false, persona: null}
prompt: |
  * Be brief.
`;
  const {data} = parseConfig(text, 'config.yaml');
  expect(data.permissions).toEqual({allow: ['terminal(git *)']});
  expect(parseQuickly(text)).toEqual(data);
  expect(parseQuickly(text.replaceAll('\n', '\r\n'))).toEqual(data);
});
