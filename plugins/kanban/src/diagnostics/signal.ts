import type {TimeZone} from 'hermes/shared';
import type {Db, Engine} from '../board/engine.ts';
import type {TaskRow} from '../board/model.ts';

export const DAY = 86_400;

export const SEVERITIES = ['warning', 'error', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const rankOf = (severity: Severity) => SEVERITIES.indexOf(severity);

export const SUBJECT = ['id', 'title', 'status', 'assignee'] as const;
export type Subject = Pick<TaskRow, (typeof SUBJECT)[number]>;

/** One thing that is wrong with one task. */
export interface Signal {
  task: Subject;
  kind: string;
  severity: Severity;
  title: string;
  /** The evidence, in words; `data` has it for scripts. */
  detail: string;
  data: Record<string, unknown>;
  /** The command that deals with it. */
  command: string;
}

/** What a rule looks at. Spans are in seconds. */
export interface Survey {
  db: Db;
  engine: Engine['kind'];
  now: number;
  zone: TimeZone;
  limits: {stalled: number; stranded: number; waiting: number; reopens: number; failures: number};
  isProfile(name: string): boolean;
  /** A `hermes kanban` command line for this board. */
  command(...words: string[]): string;
}

export function severityOf(amount: number, errorFrom: number, criticalFrom: number): Severity {
  return amount >= criticalFrom ? 'critical' : amount >= errorFrom ? 'error' : 'warning';
}

/** A signal as events and the web board carry it. */
export function flatten({task, kind, severity, title, detail, data, command}: Signal) {
  return {task_id: task.id, task_title: task.title, kind, severity, title, detail, data, command};
}
