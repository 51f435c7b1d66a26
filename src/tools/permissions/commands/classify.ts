import type {Argument} from '../shell/argument.ts';
import {DATABASES} from './databases.ts';
import {FRAMEWORKS} from './frameworks.ts';
import {git} from './git.ts';
import {hermes} from './hermes.ts';
import {INTERPRETERS} from './interpreters.ts';
import {NETWORK} from './network.ts';
import {type Input, type Outcome, READS, RUNS} from './outcome.ts';
import {PACKAGE_MANAGERS} from './packages.ts';
import {READERS} from './readers.ts';
import {RUNNERS} from './runners.ts';
import {SERVICES} from './services.ts';
import {SYSTEM} from './system.ts';
import {WRAPPERS} from './wrappers.ts';
import {WRITERS} from './writers.ts';

const TABLES = [
  READERS,
  WRITERS,
  WRAPPERS,
  INTERPRETERS,
  NETWORK,
  DATABASES,
  SYSTEM,
  PACKAGE_MANAGERS,
  SERVICES,
  FRAMEWORKS,
  RUNNERS,
  {git, hermes},
];

const PROGRAMS: ReadonlyMap<string, (typeof READERS)[string]> = new Map(
  TABLES.flatMap((table) => Object.entries(table)).flatMap(([names, entry]) =>
    names.split(/\s+/).map((name) => [name, entry] as const),
  ),
);

const TOOLCHAINS = /^(make|cmake|gcc|g\+\+|cc|clang|rustc|java|javac|tsc|pytest|ruff|eslint)$/;

/** What a program does with these arguments. One that no table knows is an ordinary command. */
export function classify(name: string, args: Argument[], input: Input | undefined): Outcome {
  // `python3.12` is `python` and `mkfs.ext4` is `mkfs`; macOS finds `RM` too.
  const family = name.toLowerCase().replace(/^(python|pip|ruby|perl|php)[\d.]+$|^(mkfs)\..+/, '$1$2');
  const entry = PROGRAMS.get(family);
  const asksAbout = args.length === 1 && /^--(version|help)$/.test(args[0]?.text ?? '');
  if (asksAbout && (entry || TOOLCHAINS.test(family))) return READS;
  return typeof entry === 'function' ? entry(args, input) : (entry ?? RUNS);
}
