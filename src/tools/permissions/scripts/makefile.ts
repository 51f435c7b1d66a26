import {resolve} from 'node:path';
import type {MakeRun} from '../commands/outcome.ts';
import {ANYTHING, isKnown} from '../shell/argument.ts';
import type {Texts} from './texts.ts';

interface Rule {
  prerequisites: string[];
  recipe: string[];
}

const DEFAULT_NAMES = ['GNUmakefile', 'makefile', 'Makefile'];
const ASSIGNMENT = /^\s*(?:(?:export|override)\s+)*([\w.-]+)\s*(:{0,3}|[?+!])=\s*(.*)$/;
const CONDITION = /^\s*(else\s+)?(ifn?eq|ifn?def)\b\s*(.*)$/;
/** A reference with no other inside it, so that the innermost are replaced first. */
const REFERENCE = /\$(?:\(([^$()]*)\)|\{([^${}]*)\}|([^({]))/g;
/** Stands for `$$` while make's own references are replaced. */
const DOLLAR = '\ue003';
const MAX_ROUNDS = 12;
const MAX_LENGTH = 20_000;
const MAX_FILES = 30;

const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean);

/** As much of a makefile as can be told without running anything. What make's functions return is unknown. */
class Makefile {
  readonly rules = new Map<string, Rule>();
  firstGoal: string | undefined;
  readonly #variables = new Map([
    ['MAKE', 'make'],
    ['RM', 'rm -f'],
  ]);
  readonly #given: ReadonlyMap<string, string>;
  readonly #folder: string;
  readonly #texts: Texts;
  readonly #environment: (name: string) => string | undefined;
  readonly #files = new Set<string>();

  constructor(run: MakeRun, folder: string, texts: Texts, environment: (name: string) => string | undefined) {
    this.#given = new Map([['CURDIR', folder], ...run.variables]);
    this.#folder = folder;
    this.#texts = texts;
    this.#environment = environment;
  }

  /** `unset` is what a variable without a value becomes. In a recipe it is unknown, as it may be set where we cannot see. */
  expand(text: string, automatic: Record<string, string> = {}, unset = ANYTHING): string {
    let expanded = text;
    for (let round = 0; round < MAX_ROUNDS && expanded.includes('$') && expanded.length < MAX_LENGTH; round++) {
      expanded = expanded.replaceAll('$$', DOLLAR).replace(REFERENCE, (_, ...groups: (string | undefined)[]) => {
        const name = groups[0] ?? groups[1] ?? groups[2] ?? '';
        if (Object.hasOwn(automatic, name)) return automatic[name] ?? '';
        return (this.#valueOf(name) ?? (/^\w+$/.test(name) ? unset : ANYTHING)).slice(0, MAX_LENGTH);
      });
    }
    return expanded.includes('$') ? ANYTHING : expanded.replaceAll(DOLLAR, '$');
  }

  /** Tells whether there is such a file. */
  load(name: string): boolean {
    const path = resolve(this.#folder, name);
    const text = this.#files.has(path) || this.#files.size > MAX_FILES ? undefined : this.#texts.read(path);
    if (text === undefined) return false;
    this.#files.add(path);
    const body = text.replace(/\\\n\s*/g, ' ').replace(/^define\s.*?^endef/gms, '');
    let current: Rule[] = [];
    for (const line of this.#activeLines(body.split('\n'))) {
      if (line.startsWith('\t')) for (const rule of current) rule.recipe.push(line);
      else current = this.#read(line.replace(/#.*/, '')) ?? current;
    }
    return true;
  }

  #valueOf(name: string): string | undefined {
    return this.#given.get(name) ?? this.#variables.get(name) ?? this.#environment(name);
  }

  /** Both sides of a condition that cannot be decided count. */
  *#activeLines(lines: string[]): Generator<string> {
    const open: {isActive: boolean; isSettled: boolean}[] = [];
    for (const line of lines) {
      const [, isElse, keyword, test = ''] = CONDITION.exec(line) ?? [];
      if (line.startsWith('\t') || !(keyword || /^\s*(else|endif)\b/.test(line))) {
        if (open.every(({isActive}) => isActive)) yield line;
      } else if (!keyword && line.trimStart().startsWith('endif')) open.pop();
      else {
        const wasSettled = (isElse || !keyword) && open.pop()?.isSettled;
        const holds = keyword ? this.#holds(keyword, test) : true;
        open.push({isActive: !wasSettled && holds !== false, isSettled: Boolean(wasSettled || holds)});
      }
    }
  }

  #holds(keyword: string, test: string): boolean | undefined {
    const isNegated = keyword.startsWith('ifn');
    if (keyword.endsWith('def')) return Boolean(this.#valueOf(test.trim())) !== isNegated;
    const expanded = this.expand(test, {}, '');
    const [, left, right] = /^\(([^,]*),(.*)\)\s*$/.exec(expanded) ?? [];
    return left === undefined || !isKnown(expanded) ? undefined : (left.trim() === right?.trim()) !== isNegated;
  }

  /** Returns the rules that the recipe lines after this line belong to, if it starts any. */
  #read(line: string): Rule[] | undefined {
    const [, name, operator, value = ''] = ASSIGNMENT.exec(line) ?? [];
    if (name) {
      const before = this.#valueOf(name);
      if (operator === '!') this.#variables.set(name, ANYTHING);
      else if (operator === '+') this.#variables.set(name, `${before ?? ''} ${value}`.trim());
      else if (operator?.startsWith(':')) this.#variables.set(name, this.expand(value.trim()).replaceAll('$', DOLLAR));
      else if (operator !== '?' || before === undefined) this.#variables.set(name, value.trim());
      return [];
    }
    const [, included] = /^\s*[-s]?include\s(.*)/.exec(line) ?? [];
    if (included) for (const file of wordsOf(this.expand(included))) this.load(file);
    const [head = '', ...inline] = line.split(';');
    const [, targets, prerequisites = ''] = /^([^:]+)::?([^=]*)$/.exec(this.expand(head)) ?? [];
    if (!targets) return undefined;
    return wordsOf(targets)
      .filter(isKnown)
      .map((target) => {
        if (!/^\.[^/]*$|%/.test(target)) this.firstGoal ??= target;
        const rule = this.rules.get(target) ?? {prerequisites: [], recipe: []};
        rule.prerequisites.push(...wordsOf(prerequisites).filter(isKnown));
        if (inline.length > 0) rule.recipe.push(inline.join(';'));
        this.rules.set(target, rule);
        return rule;
      });
  }
}

/** The shell commands of the goals that make is asked for, and of all that those depend on. */
export function* recipesOf(
  run: MakeRun,
  folder: string,
  texts: Texts,
  environment: (name: string) => string | undefined,
): Generator<string> {
  const makefile = new Makefile(run, folder, texts, environment);
  if (run.files.length === 0) DEFAULT_NAMES.some((name) => makefile.load(name));
  for (const file of run.files) makefile.load(file);
  const chosen = makefile.expand('$(.DEFAULT_GOAL)');
  const targets = new Set(run.goals.length > 0 ? run.goals : [isKnown(chosen) ? chosen : (makefile.firstGoal ?? '')]);
  for (const target of targets) {
    const {prerequisites = [], recipe = []} = makefile.rules.get(target) ?? {};
    for (const prerequisite of prerequisites) targets.add(prerequisite);
    const automatic = {'@': target, '<': prerequisites[0] ?? '', '^': prerequisites.join(' ')};
    for (const line of recipe) yield makefile.expand(line, automatic).replace(/^[\s@+-]+/, '');
  }
}
