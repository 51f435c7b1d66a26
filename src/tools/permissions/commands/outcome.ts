import {ANYTHING, type Argument} from '../shell/argument.ts';
import type {Level, Manner} from '../steps.ts';

/** A file or folder that a command changes. */
export interface Target extends Manner {
  path: Argument;
  /** What is copied, in case `path` is a folder to copy into. */
  sources?: Argument[];
  /** The folder entry itself changes, so a link at the end of the path is not followed. */
  entry?: boolean;
  /** It becomes a link to somewhere else. */
  link?: boolean;
}

/** What one program does with given arguments. */
export interface Outcome {
  level: Level;
  reason: string;
  /** What it runs cannot be seen from here. */
  opaque?: boolean;
  /** It is a harmless command of Hermes, which needs the home's keys and databases. */
  usesHermesHome?: boolean;
  writes?: Target[];
  /** The commands and the shell code that it runs, which are judged in turn. */
  commands?: Argument[][];
  scripts?: string[];
  /** The positional parameters of `scripts`. */
  parameters?: Argument[];
  /** The folders that it changes to first, one after the other. */
  folders?: Argument[];
  /** Plainer forms of its arguments, for deny and ask rules. */
  alsoKnownAs?: Argument[][];
}

/** A command's standard input. */
export interface Input {
  text: string;
  from: 'pipe' | 'file' | 'text';
}

export type Classifier = (args: Argument[], input: Input | undefined) => Outcome;

/** Classifiers by the names of their programs, separated by spaces. */
export type Table = Record<string, Classifier | Outcome>;

export const READS: Outcome = {level: 'read-only', reason: 'reads'};
export const ordinary = (reason = ''): Outcome => ({level: 'ordinary', reason});
export const dangerous = (reason: string): Outcome => ({level: 'dangerous', reason});
export const unresolved = (reason: string): Outcome => ({level: 'dangerous', reason, opaque: true});

export const RUNS = ordinary();
export const DELETES_RECURSIVELY = dangerous('deletes recursively');
export const SENDS = dangerous('sends data to another machine');
export const PUBLISHES = dangerous('publishes to other people');
export const CHANGES_REMOTE = dangerous('changes something on a remote service');
export const CHANGES_SYSTEM = dangerous('changes the system');
export const INSTALLS_GLOBALLY = dangerous('installs or removes software outside the project');
export const CONTROLS_SERVICES = dangerous('starts or stops a service');
export const DESTROYS_DATA = dangerous('destroys data');

export const writing = (paths: Argument[], how: Omit<Target, 'path'> = {}): Outcome => ({
  ...RUNS,
  writes: paths.map((path) => ({path, ...how})),
});

/** For a program that some flags make write: it only reads if no argument could turn out to be one of them. */
export const readsUnless = (changes: boolean, args: Argument[]): Outcome =>
  changes || args.some(({text}) => text.includes(ANYTHING)) ? RUNS : READS;
