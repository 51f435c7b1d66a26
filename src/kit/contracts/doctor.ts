import type {Kysely} from 'kysely';
import type {Model} from '../../protocol/model.ts';
import type {DatabaseOptions} from '../database.ts';

export interface Finding {
  /** Only `failed` makes the exit code 1. */
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  message: string;
  remedy?: string | undefined;
  /** Repairs it without losing anything. The check then runs again. */
  fix?(): unknown;
}

export interface Check {
  name: string;
  /** Throwing is a failure, and a `HermesError`'s suggestion is its remedy. */
  run(): Finding | Promise<Finding>;
}

/** A plugin's database, as it would open it. Doctor only counts the migrations. */
export interface DatabaseFile<Schema = unknown> extends DatabaseOptions {
  /** Throws if the plugin cannot use it for a further reason. */
  check?(db: Kysely<Schema>): Promise<unknown>;
}

export interface Program {
  /** The names that it goes by; any one will do. */
  names: readonly string[];
  /** What it is needed for, as a noun. */
  purpose: string;
  /** The settings ask for it, so its absence is a failure. */
  required?: boolean;
}

/** What the event `doctor` carries. A handler adds what `hermes doctor` should examine. */
export interface DoctorEvent {
  /** The profile's model, when one can be opened. */
  model: Model | undefined;
  add(check: Check): void;
  addDatabase<Schema>(file: DatabaseFile<Schema>): void;
  addProgram(program: Program): void;
}
