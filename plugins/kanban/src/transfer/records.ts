import {jsonExcess, UsageError} from 'hermes/kit';
import {errorMessage, isHermesError, isObject, oneLine} from 'hermes/shared';
import {checkFields, invalid, type TaskFields} from '../board/fields.ts';
import type {TaskRow} from '../board/model.ts';
import {type Columns, columnsOf, HISTORY_COLUMNS, plain, TASK_COLUMNS} from './columns.ts';
import {type DateRules, readStatus, readValue} from './values.ts';

export type Fields = Record<string, unknown>;

/** One line or row of a file. */
export interface Entry {
  where: string;
  fields: Fields;
}

export type History = Record<keyof typeof HISTORY_COLUMNS, Fields[]>;

/** An entry that has been checked. */
export interface Incoming extends History {
  where: string;
  task: Partial<TaskRow> & {title: string};
  parents: string[];
  /** It comes from a board, with its events, and is taken as it is. */
  isCopy: boolean;
}

export function badEntry(where: string, error: unknown): UsageError {
  const advice = isHermesError(error) && error.suggestion ? `${error.suggestion} ` : '';
  return new UsageError('invalid_import', `${where}: ${errorMessage(error)}`, {
    suggestion: `${advice}Nothing was imported.`,
  });
}

const notJson = (where: string, error: unknown) =>
  badEntry(where, invalid(`It is not JSON: ${oneLine(errorMessage(error), 200)}.`));

function parseLines(pasted: string): {where: string; value: unknown}[] {
  // The fence around JSON from a chat goes, and its lines stay, so that their numbers hold.
  const text = pasted.replace(/^(\s*)```\w*/, '$1').replace(/```\s*$/, '');
  try {
    // One document is what `list --json`, `create --json` and editors that format a file give.
    return [JSON.parse(text)].flat().map((value, index) => ({where: `Task ${index + 1}`, value}));
  } catch (error) {
    const isOneDocument = /^\s*(\[|\{[ \t]*[\r\n])/.test(text);
    const position = errorMessage(error).match(/at position (\d+)/)?.[1];
    const line = position && text.slice(0, Number(position)).split(/\r\n?|\n/).length;
    if (isOneDocument) throw notJson(line ? `Line ${line}` : 'The file', error);
  }
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    const where = `Line ${index + 1}`;
    try {
      return line.trim() ? {where, value: JSON.parse(line.trim())} : [];
    } catch (error) {
      throw notJson(where, error);
    }
  });
}

export function readJson(text: string): {entries: Entry[]; ignored: string[]} {
  const ignored = new Set<string>();
  const known = new Map<string, ReturnType<typeof columnsOf>>();
  const entries = parseLines(text).map(({where, value}) => {
    if (!isObject(value)) throw badEntry(where, invalid('A task must be a JSON object.'));
    const excess = jsonExcess(value);
    if (excess) throw badEntry(where, invalid(`It ${excess}.`));
    const keys = Object.keys(value);
    const shape = JSON.stringify(keys);
    const columns = known.get(shape) ?? columnsOf(keys);
    known.set(shape, columns);
    const fields: Fields = {};
    for (const [at, key] of keys.entries()) {
      const column = Object.hasOwn(HISTORY_COLUMNS, key) ? key : columns[at];
      if (column) fields[column] = value[key];
      else if (value[key] !== null) ignored.add(key);
    }
    return {where, fields};
  });
  return {entries, ignored: [...ignored]};
}

function readFields(fields: Fields, columns: Columns, dates: DateRules): Fields {
  const row: Fields = {};
  for (const column in columns) {
    const value = readValue(column, columns[column] ?? 'text', fields[column], dates);
    if (value !== undefined) row[column] = value;
  }
  return row;
}

function readHistory(fields: Fields, name: keyof History, dates: DateRules): Fields[] {
  const rows = fields[name] ?? [];
  if (!Array.isArray(rows) || !rows.every(isObject)) throw invalid(`The ${name} must be a list of objects.`);
  try {
    return rows.map((row) => readFields(row, HISTORY_COLUMNS[name], dates));
  } catch (error) {
    throw invalid(`Among the ${name}: ${errorMessage(error)}`);
  }
}

function checkWorkspace({workspace_kind: kind, workspace_path: path}: Fields): void {
  if (kind !== undefined && !['scratch', 'dir', 'worktree'].includes(String(kind))) {
    throw invalid(`The workspace_kind "${oneLine(String(kind), 40)}" is not scratch, dir or worktree.`);
  }
  if (kind === 'dir' && !path) throw invalid('A dir workspace needs a workspace_path.');
}

export function checkEntry({where, fields}: Entry, dates: DateRules): Incoming {
  try {
    const {parents = [], ...task} = readFields(fields, TASK_COLUMNS, dates);
    const events = readHistory(fields, 'events', dates);
    const isCopy = events.length > 0;
    if (task.status !== undefined) task.status = readStatus(String(task.status));
    if (isCopy) {
      for (const list of ['labels', 'skills'])
        task[list] = String(task[list] ?? '') ? JSON.stringify(task[list]) : null;
    } else {
      if (task.workspace_kind) task.workspace_kind = plain(String(task.workspace_kind));
      checkWorkspace(task);
      Object.assign(task, checkFields(task as TaskFields));
    }
    // The process belongs to the other board, and its number may be a stranger's by now.
    task.worker_pid = null;
    const [comments, runs] = [readHistory(fields, 'comments', dates), readHistory(fields, 'runs', dates)];
    return {where, task: task as Incoming['task'], parents: parents as string[], isCopy, comments, runs, events};
  } catch (error) {
    throw badEntry(where, error);
  }
}
