import {isAbsolute} from 'node:path';
import {isInside} from '../../../kit/files.ts';
import {oneLine, shellQuote} from '../../../kit/text.ts';
import type {Outcome, Target} from '../commands/outcome.ts';
import {locate, type Places, realPath} from '../places.ts';
import {commandPattern, readStep, type Spelling, type Step, writeStep} from '../steps.ts';
import {ANYTHING, type Argument, isKnown, readable, textsOf} from './argument.ts';
import {candidatesFor, isStream, landingsOf, pathsOf} from './files.ts';

/** Roughly a count of words and syntax nodes. It bounds the time that loops and expansions can take. */
const BUDGET = 100_000;
const FILE_COST = 20;

export class TooComplex extends Error {}

/** How a simple command is named in patterns. */
export interface Identity {
  /** The outermost command's first: that of `sudo make` before that of `make`. */
  spellings: readonly Spelling[];
  /** Its own words do not say all that it does, so only the whole line is a narrow enough pattern. */
  dependsOnLine: boolean;
}

/** Quotes only where it changes the meaning, so that `"a b"` differs from `a b`, and `'*'` from `*`. */
const spell = ({text, source, glob}: Argument) =>
  !isKnown(text) ? source : glob || !/[\s*?[$`'"\\;&|<>]|^$/.test(text) ? text : shellQuote(text);

export function identify(words: readonly Argument[], outer: Identity): Identity {
  const expanded = {text: words.map(spell).join(' '), open: words.some((word) => !isKnown(word.text))};
  const open = expanded.open || words.some((word) => word.computed);
  return {
    spellings: [...outer.spellings, expanded, {text: words.map((word) => word.source).join(' '), open}],
    dependsOnLine: outer.dependsOnLine || open,
  };
}

export function disguisesOf(words: readonly Argument[]): string[] {
  const source = words.map((word) => word.source).join(' ');
  return [textsOf(words).join(' '), source, source.replace(/["'\\]/g, '')];
}

/** Collects the steps of one command line. */
export class Ledger {
  readonly steps: Step[] = [];
  readonly places: Places;
  readonly #line: string;
  readonly #tracksReads: boolean;
  /** Links that the line itself makes, which are not on disk yet to be resolved. */
  readonly #newLinks: string[] = [];
  #budget = BUDGET;

  constructor(line: string, places: Places, tracksReads: boolean) {
    this.#line = line;
    this.places = places;
    this.#tracksReads = tracksReads;
  }

  spend(cost: number): void {
    this.#budget -= cost;
    if (this.#budget < 0) throw new TooComplex();
  }

  command({level, reason, opaque, usesHermesHome}: Outcome, identity?: Identity, disguises?: string[]): void {
    const shown = oneLine(readable(reason), 200);
    this.steps.push({
      level,
      reason: shown,
      opaque,
      usesHermesHome,
      disguises,
      line: this.#line,
      ...this.#approval(identity),
    });
  }

  /** `identity` is the command that names the file; a redirection has none. */
  write(target: Target, folders: readonly string[], identity?: Identity): void {
    const landings = landingsOf(target, folders);
    // A glob with thousands of matches is still an everyday command.
    this.spend(FILE_COST * Math.min(landings.length, 500));
    for (const path of landings) {
      if (isStream(path)) continue;
      const location = path.startsWith(ANYTHING) ? undefined : locate(path, !target.entry);
      const passesLink = (link: string) =>
        isInside(link, location?.real ?? '') && !(target.entry && link === location?.real);
      if (!location || this.#newLinks.some(passesLink)) {
        const reason = `writes to a path that is not known in advance: ${target.path.source}`;
        this.command({level: 'dangerous', reason}, identity && {...identity, dependsOnLine: true});
        continue;
      }
      if (target.link) this.#newLinks.push(location.real);
      const step = writeStep(location, this.places, target);
      if (!isKnown(location.real)) Object.assign(step, {changes: candidatesFor(location.real), overwrites: false});
      // Consent to `rm -rf build` was not given with another folder in mind.
      const isCovered = step.level === 'ordinary' || isAbsolute(target.path.text) || this.#areInside(folders);
      this.#file(step, isCovered ? identity : undefined);
    }
  }

  /** `opens` is false for a program that sees only a file's name and size. */
  read(path: Argument, folders: readonly string[], identity?: Identity, opens = true): void {
    if (!this.#tracksReads && !opens) return;
    for (const each of pathsOf(path, folders)) {
      this.spend(this.#tracksReads ? FILE_COST : 0.1);
      if (each.startsWith(ANYTHING)) continue;
      const step = readStep(locate(each), this.places);
      step.isPrivate &&= opens;
      if (this.#tracksReads || step.isPrivate) this.#file(step, identity);
    }
  }

  #file(step: Step, identity: Identity | undefined): void {
    const approval = identity || !isKnown(step.pattern) ? this.#approval(identity) : {};
    this.steps.push({...step, reason: readable(step.reason), line: this.#line, ...approval});
  }

  #areInside(folders: readonly string[]): boolean {
    return folders.every((folder) => isInside(this.places.cwd, realPath(folder)));
  }

  #approval(identity: Identity | undefined): Pick<Step, 'pattern' | 'spellings'> {
    const own = identity?.dependsOnLine ? undefined : identity?.spellings[0]?.text;
    return {pattern: commandPattern(own || this.#line || ':'), spellings: identity?.spellings};
  }
}
