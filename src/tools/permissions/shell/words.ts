import {
  type CommandArgument,
  type HereDoc,
  type ParameterExpansionPart,
  type ParsedScript,
  parse,
  type Word,
  type WordPart,
} from 'unbash';
import {ANYTHING, type Argument, isLocal, PIPE_PATH, SOME_NAME} from './argument.ts';
import {expandBraces} from './braces.ts';
import type {Scope} from './scope.ts';

export interface Expansion {
  scope: Scope;
  /** What a command substitution prints, as far as that is known. */
  printed(script: ParsedScript | undefined): string;
}

const MAX_BRACED_LENGTH = 4096;
const QUOTED_PARAMETERS = /^"\$(@|\{@\})"$/;

function parameterValue(part: ParameterExpansionPart, expansion: Expansion): string {
  const {parameter, prefix, index, operation} = part;
  if (prefix === '#') return SOME_NAME;
  if (prefix || (index && parameter !== 'BASH_SOURCE')) return ANYTHING;
  const value = expansion.scope.get(parameter);
  if (!operation) return value;
  if (operation.type === 'Default') {
    if (operation.operator.endsWith('?')) return value;
    const isMissing = !expansion.scope.isSet(parameter) || (value === '' && operation.operator.startsWith(':'));
    if (operation.operator.endsWith('+')) return ANYTHING;
    return isMissing ? wordValue(operation.operand, expansion) : value;
  }
  if (operation.type === 'Remove' && operation.operator === '##' && operation.operand.text === '*/') return SOME_NAME;
  if (
    operation.type === 'Remove' &&
    operation.operator === '%' &&
    operation.operand.text === '/*' &&
    /^(0|BASH_SOURCE)$/.test(parameter)
  ) {
    return value.replace(/\/[^/]*$/, '');
  }
  const isTrim = operation.type === 'Remove' && operation.operator.startsWith('%');
  const isRename = operation.type === 'Replace' && isLocal(wordValue(operation.replacement, expansion));
  return isLocal(value) && (isTrim || isRename || operation.type === 'CaseModification') ? SOME_NAME : ANYTHING;
}

function partValue(part: WordPart, expansion: Expansion): string {
  switch (part.type) {
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.map((inner) => partValue(inner, expansion)).join('');
    case 'SimpleExpansion':
      return expansion.scope.get(part.text.slice(1));
    case 'ParameterExpansion':
      return parameterValue(part, expansion);
    case 'CommandExpansion':
      return expansion.printed(part.script).replace(/(?<!\n)\n+$/, '');
    case 'ProcessSubstitution':
      return PIPE_PATH;
    case 'ArithmeticExpansion':
    case 'ExtendedGlob':
      return SOME_NAME;
    case 'BraceExpansion':
      return part.text;
    case 'Glob':
      return part.parts?.every((inner) => inner.type === 'Literal') === false ? SOME_NAME : part.value;
    default:
      return part.value;
  }
}

function withHome(text: string, source: string, scope: Scope): string {
  const [tilde] = /^~[\w.+-]*(?=\/|$)/.exec(source) ?? [];
  if (!tilde) return text;
  const folder = tilde === '~' ? scope.get('HOME') : tilde === '~+' ? scope.get('PWD') : ANYTHING;
  return folder + text.slice(tilde.length);
}

/** A word's text where the shell neither splits it nor matches it against files, as in an assignment. */
export function wordValue(word: Word, expansion: Expansion): string {
  const text = word.parts?.map((part) => partValue(part, expansion)).join('') ?? word.value;
  return withHome(text, word.text, expansion.scope);
}

export function heredocValue({body, delimiter}: HereDoc, expansion: Expansion): string {
  if (body.parts) return body.parts.map((part) => partValue(part, expansion)).join('');
  return delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])|\\\n/g, '$1');
}

const isComputed = (part: WordPart): boolean =>
  part.type === 'DoubleQuoted' ? part.parts.some(isComputed) : /Expansion|Substitution/.test(part.type);

function fieldsOf(word: Word, expansion: Expansion): Argument[] {
  const {scope} = expansion;
  const {parts, text: source} = word;
  if (!parts) return [{text: withHome(word.value, source, scope), source}];
  const computed = parts.some(isComputed);
  if (scope.parameters && QUOTED_PARAMETERS.test(source)) {
    return scope.parameters.map((text) => ({text, source, computed}));
  }
  let glob = false;
  let field: string | undefined;
  const fields: string[] = [];
  for (const part of parts) {
    const value = partValue(part, expansion);
    const splits = part.type !== 'DoubleQuoted' && isComputed(part);
    glob ||= part.type === 'Glob' || (splits && /[*?[]/.test(value));
    const pieces = !splits ? [value] : scope.isSet('IFS') ? [ANYTHING] : value.split(/[ \t\n]+/);
    for (const [index, piece] of pieces.entries()) {
      if (index > 0 && field !== undefined) fields.push(field);
      if (index > 0) field = undefined;
      if (piece || !splits) field = (field ?? '') + piece;
    }
  }
  if (field !== undefined) fields.push(field);
  return fields.map((text, index) => ({text: index ? text : withHome(text, source, scope), source, glob, computed}));
}

/** The arguments that a word becomes. */
export function expandWord(word: CommandArgument, expansion: Expansion): Argument[] {
  const source = word.text;
  if (word.type === 'Assignment') {
    const isPlain = word.value.type === 'Word' && !word.index;
    const before = word.append ? expansion.scope.get(word.name) : '';
    const value = isPlain ? before + wordValue(word.value, expansion) : ANYTHING;
    return [{text: `${word.name}=${value}`, source, computed: /[$`]/.test(source)}];
  }
  if (!word.parts?.some((part) => part.type === 'BraceExpansion')) return fieldsOf(word, expansion);
  const sources = source.length > MAX_BRACED_LENGTH ? undefined : expandBraces(word.parts);
  const command = sources && parse(`: ${sources.join(' ').replace(/(^| )#/g, '$1\\#')}`).commands[0]?.command;
  if (command?.type !== 'Command') return [{text: ANYTHING, source, computed: true}];
  return command.args.flatMap((each) => (each.type === 'Word' ? fieldsOf(each, expansion) : []));
}
