import {spawnSync} from 'node:child_process';
import {expect, test} from 'vitest';
import {withPipefail} from '../../src/tools/terminal/pipefail.ts';

/** Prints far more than a pipe holds, and only then shows how it went. */
const long = (code) => `sh -c 'seq 200000; exit ${code}'`;
const run = (shell, command) => spawnSync(shell, ['-c', withPipefail(command)], {encoding: 'utf8'});

test.each([
  ['(echo 3 failed; exit 1) | tail -1', 1, '3 failed\n'],
  ['echo passed | tail -1', 0, 'passed\n'],
  ['false | cat | cat', 1, ''],
  [`${long(0)} | head -1 && echo next`, 0, '1\nnext\n'],
  [`${long(3)} | head -1 && echo next`, 3, '1\n'],
  [`${long(0)} | grep -q 5`, 0, ''],
  [`${long(3)} | grep -q 5`, 3, ''],
  [`${long(0)} | grep -q x`, 1, ''],
  [`${long(0)} | cat | sed 1q`, 0, '1\n'],
  [`${long(141)} | head -1`, 141, '1\n'],
  [`set -e; first=$(${long(0)} | head -1); echo "$first"`, 0, '1\n'],
  [`first=\`${long(3)} | head -1\``, 3, ''],
  ['set -e; { false; true; } | cat', 1, ''],
  ['yes | head -1 && echo next', 0, 'y\nnext\n'],
  ['yes | (exit 4)', 4, ''],
  ['! (echo FAIL; exit 1) | grep -q FAIL', 1, ''],
  ['! echo fine | grep -q FAIL', 0, ''],
  ['if (echo FAIL; exit 1) | grep -q FAIL; then exit 7; fi', 7, ''],
  ['if ! false | tail -1; then exit 7; fi', 7, ''],
  ['if true; then (echo ok; exit 5) | grep -q ok; fi', 5, ''],
  ['cat <<END | tr a-z A-Z # a | comment\n中 one | $(echo two | cat)\nEND', 0, '中 ONE | TWO\n'],
  ["echo '😀|b' |\n  cat", 0, '😀|b\n'],
  ['for x in 1 2; do echo $x | cat; done 2>&1 | wc -l | tr -d " "', 0, '2\n'],
  ['echo "unclosed | cat', 2, ''],
])('%j exits with %i', (command, status, stdout) => {
  expect(run('bash', command)).toMatchObject({status, stdout});
});

test('the plain sh of a machine without bash never passes a failed pipeline, and runs other checks', () => {
  expect(run('sh', 'false | cat').status).not.toBe(0);
  expect(run('sh', 'true').status).toBe(0);
});
