import {expect, test} from 'vitest';
import {displayWidth, graphemes} from '../../src/kit/width.ts';

test('splits every character of the first two planes as the segmenter does, though it often skips it', () => {
  const segmenter = new Intl.Segmenter();
  const wrong = [];
  for (let code = 0; code < 0x20000; code++) {
    const character = String.fromCodePoint(code);
    if (/[\p{Cn}\p{Co}\p{Cs}\p{Ideographic}]/u.test(character)) continue;
    const text = `가${character}${character}가`;
    if (graphemes(text).length !== [...segmenter.segment(text)].length) wrong.push(code.toString(16));
  }
  expect(wrong).toEqual([]);
});

test.each([
  ['(◕‿◕)', 5],
  ['💻 日本', 7],
  ['e\u0301', 1],
  ['👩\u200d💻', 2],
  ['👍🏽🇯🇵', 4],
])('%s takes %i cells', (text, cells) => expect(displayWidth(text)).toBe(cells));
