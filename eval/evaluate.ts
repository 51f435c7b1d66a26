import {rmSync} from 'node:fs';
import {join} from 'node:path';
import {newHome, put} from '../bench/folders.ts';
import {formatTable} from '../src/kit/table.ts';
import type {Attempt, Runner} from './attempt.ts';
import {isSolved, prepare, type Task} from './task.ts';

type Result = Attempt & {passed: boolean};

const verdict = ({passed, steps}: Result) => `${passed ? 'pass' : 'FAIL'} ${steps}`;

async function attemptAll(name: string, runner: Runner, tasks: Task[], logs: string | undefined) {
  // Prompts name the working folder, so with one path for all tasks the server's cache keeps working.
  const home = newHome();
  const place = {home, cwd: join(home, 'project')};
  const results: Result[] = [];
  for (const task of tasks) {
    try {
      prepare(task, place);
      const attempt = await runner(task.prompt, place);
      const result = {passed: isSolved(task, place, attempt.answer), ...attempt};
      console.error(`${name}, ${task.name}: ${verdict(result)}`);
      if (logs) put(join(logs, name, `${task.name}.json`), result);
      results.push(result);
    } finally {
      rmSync(home, {recursive: true, force: true, maxRetries: 5});
    }
  }
  return results;
}

/** A table with a column for each agent: each task's verdict and steps, then the sums. */
export async function evaluate(runners: Map<string, Runner>, tasks: Task[], logs: string | undefined) {
  const columns: Result[][] = [];
  for (const [name, runner] of runners) columns.push(await attemptAll(name, runner, tasks, logs));
  const sums = (label: string, key: 'passed' | 'steps' | 'inputTokens' | 'outputTokens') => [
    label,
    ...columns.map((results) => String(results.reduce((sum, result) => sum + Number(result[key]), 0))),
  ];
  const verdicts = columns.map((results) => results.map(verdict));
  return formatTable(
    ['task', ...runners.keys()],
    [
      ...tasks.map(({name}, index) => [name, ...verdicts.map((column) => column[index] ?? '')]),
      sums(`passed, of ${tasks.length}`, 'passed'),
      sums('steps', 'steps'),
      sums('input tokens', 'inputTokens'),
      sums('output tokens', 'outputTokens'),
    ],
  );
}
