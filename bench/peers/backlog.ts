import {readdirSync} from 'node:fs';
import {join} from 'node:path';
import {put} from '../folders.ts';
import {type Contender, MODEL} from './contender.ts';
import {fromNpm} from './install.ts';

const {release, modules} = fromNpm('backlog', 'backlog.md', '1.52.0');

/** A task as `task create` writes it, in the same mix as on our board. */
const taskFile = (n: number) => `---
id: TASK-${n}
title: Task number ${n}
status: ${n % 10 < 7 ? 'Done' : 'To Do'}
assignee:
  - person${n % 7}
created_date: '2026-01-01 09:00'
labels:
  - area${n % 5}
dependencies: [${n % 4 === 0 ? `TASK-${n - 1}` : ''}]
priority: ${['low', 'medium', 'high'][n % 3]}
ordinal: ${n * 1000}
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
What task ${n} is about.
<!-- SECTION:DESCRIPTION:END -->
`;

const fileEnding = (title: string) => ` - ${title.replaceAll(' ', '-')}.md`;

export const backlog: Contender = {
  ...release,
  name: 'Backlog.md',
  command: [process.execPath, join(modules, '.bin', 'backlog')],
  // It has no model, so its project bears that name.
  configGet: ['config', 'get', 'projectName'],
  board: {
    async fill({run, commit, cwd}, size) {
      await run('init', MODEL, '--defaults', '--integration-mode', 'none');
      await run('config', 'set', 'remoteOperations', 'false');
      for (let n = 1; n <= size; n++)
        put(join(cwd, 'backlog/tasks', `task-${n}${fileEnding(`Task number ${n}`)}`), taskFile(n));
      await commit();
    },
    holds: ({cwd}, title) => readdirSync(join(cwd, 'backlog/tasks')).some((name) => name.endsWith(fileEnding(title))),
    create: (title) => ['task', 'create', title],
    showFirst: ['task', 'view', '1', '--plain'],
    listFifty: ['task', 'list', '--limit', '50', '--plain'],
    listJson: ['task', 'list', '--json'],
    slowFrom: 10_000,
  },
};
