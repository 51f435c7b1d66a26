import {join} from 'node:path';
import type {Contender} from './contender.ts';
import {fromNpm} from './install.ts';

const {release, modules} = fromNpm('backlog', 'backlog.md', '1.52.0');

export const backlog: Contender = {
  ...release,
  name: 'Backlog.md',
  command: [process.execPath, join(modules, '.bin', 'backlog')],
};
