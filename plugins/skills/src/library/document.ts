import {UsageError} from 'hermes/kit';
import {errorMessage, isObject, oneLine} from 'hermes/shared';
import {FAILSAFE_SCHEMA, load} from 'js-yaml';

export const MAX_DOCUMENT_BYTES = 2 ** 20;

const CONDITIONS = ['requires_tools', 'requires_toolsets', 'fallback_for_tools', 'fallback_for_toolsets'] as const;

/** What the front matter says. Empty fields are left out, which keeps the index cache small. */
export interface Metadata extends Partial<Record<(typeof CONDITIONS)[number], string[]>> {
  name: string;
  description: string;
  version?: string | undefined;
  category?: string | undefined;
  tags?: string[] | undefined;
  platforms?: string[] | undefined;
  variables?: {name: string; prompt: string | undefined}[] | undefined;
}

type Fields = Record<string, unknown>;

const fieldsOf = (value: unknown): Fields =>
  Object.fromEntries(Object.entries(isObject(value) ? value : {}).map(([key, item]) => [key.toLowerCase(), item]));
const fieldText = (value: unknown, length = 1024) => (typeof value === 'string' && oneLine(value, length)) || undefined;
const itemsOf = (value: unknown): unknown[] =>
  Array.isArray(value) ? value : typeof value === 'string' ? value.split(',') : [];
const unlessEmpty = <T>(items: T[]) => (items.length > 0 ? items : undefined);
const listOf = (value: unknown) => unlessEmpty(itemsOf(value).flatMap((item) => fieldText(item, 64) ?? []));

/** Front matter is still front matter below a comment, or in the fence that a chat put around the whole file. */
function unwrap(text: string): string {
  const fence = /^\s*(`{3,})[\w-]*[^\S\n]*\n(?=\s*---)/.exec(text);
  if (!fence?.[1]) return text.replace(/^\s*<!--(?:(?!-->).)*-->(?=\s*---[^\S\n]*\n\w+:)/s, '');
  const inner = text.slice(fence[0].length).trimEnd();
  if (inner.endsWith(`\n${fence[1]}`)) return inner.slice(0, -fence[1].length);
  throw new Error('its front matter is inside a code fence');
}

/** Splits a text with LF line endings. */
export function splitDocument(whole: string): {header: string | undefined; body: string} {
  const text = unwrap(whole);
  const opening = /^\s*---[^\S\n]*\n/.exec(text);
  if (!opening) return {header: undefined, body: text.trim()};
  const rest = text.slice(opening[0].length);
  const closing = /^(---|\.\.\.)[^\S\n]*$/m.exec(rest);
  if (!closing) throw new Error('its front matter has no closing --- line');
  return {header: rest.slice(0, closing.index), body: rest.slice(closing.index + closing[0].length).trim()};
}

/** People write prose after `description:`, in which YAML would give `: `, `#` and brackets a meaning. */
function quoteProse(header: string): string {
  return header.replace(/^(description:) *(\S.*(?:\n +\S.*)*)/im, (whole, key: string, value: string) =>
    /^([|>][+\d-]*\s*(#.*)?\n|"([^"\\]|\\.)*"\s*(#.*)?$|'([^']|'')*'\s*(#.*)?$)/.test(value)
      ? whole
      : `${key} ${JSON.stringify(value)}${'\n'.repeat(value.split('\n').length - 1)}`,
  );
}

function readHeader(header: string): Fields {
  if (!/^\s*[^#\s]/m.test(header)) return {};
  const spaced = header.replaceAll('\u00a0', ' ').replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  let data: unknown;
  try {
    // The blank line stands for the opening `---`, so that errors give the file's line numbers.
    data = load(`\n${quoteProse(spaced)}`, {schema: FAILSAFE_SCHEMA});
  } catch (error) {
    throw new Error(`its front matter is not valid YAML: ${errorMessage(error).split('\n')[0]}`);
  }
  if (!isObject(data)) throw new Error('its front matter is not made of "key: value" lines');
  return fieldsOf(data);
}

/** A name that works as a slash command and as a folder. */
function usableName(text = ''): string {
  const name = text.normalize().replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '-');
  const trimmed = [...name.replace(/^[._-]+|[.-]+$/g, '')].slice(0, 64).join('');
  return trimmed === text ? text : trimmed.toLowerCase();
}

/** Throws an error whose message completes "The file cannot be used: …". */
export function parseDocument(text: string, folderName: string): Metadata {
  if (text.includes('\0')) throw new Error('it is not a text file');
  const {header, body} = splitDocument(text);
  const fields = readHeader(header ?? '');
  const hermes = fieldsOf(fieldsOf(fields.metadata).hermes);
  const lines = body.split('\n', 50).filter((line) => line.trim());
  const firstLine = lines.find((line) => !line.startsWith('#')) ?? lines[0]?.replace(/^#+/, '');
  const name = usableName(fieldText(fields.name)) || usableName(folderName);
  const description = fieldText(fields.description) ?? fieldText(firstLine, 200);
  if (!description) throw new Error('it has neither a description nor instructions');
  if (!name) throw new Error('it has no name');
  const variables = itemsOf(fields.required_environment_variables).flatMap((item) => {
    const variable = fieldText(isObject(item) ? item.name : item, 128);
    return variable ? [{name: variable, prompt: fieldText(fieldsOf(item).prompt, 200)}] : [];
  });
  return {
    name,
    description,
    version: fieldText(fields.version, 40),
    category: fieldText(hermes.category, 64),
    tags: listOf(hermes.tags ?? fields.tags),
    platforms: listOf(fields.platforms),
    variables: unlessEmpty(variables),
    ...Object.fromEntries(CONDITIONS.map((key) => [key, listOf(hermes[key])])),
  };
}

/** Refuses a text that would be skipped once saved, or would load under another name. */
export function checkDocument(text: string, name?: string, folderName = name): Metadata {
  try {
    if (Buffer.byteLength(text) > MAX_DOCUMENT_BYTES) throw new Error('it is larger than 1 MiB');
    const metadata = parseDocument(text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'), folderName ?? '');
    if (name && metadata.name !== name) throw new Error(`its name is ${metadata.name}, not ${name}`);
    return metadata;
  } catch (error) {
    throw new UsageError('invalid_skill', `This SKILL.md cannot be used: ${errorMessage(error)}.`, {
      suggestion: 'Start it with a --- line, "name: …" and "description: …" lines, and another --- line.',
    });
  }
}

/** The rule of the Agent Skills specification, for what Hermes itself names. */
export function checkName(name: string, what = 'name'): string {
  if (name.length <= 64 && /^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u.test(name)) return name;
  throw new UsageError('invalid_name', `"${oneLine(name, 80)}" cannot be a skill's ${what}.`, {
    suggestion: 'Use up to 64 lower-case letters and digits, with single hyphens between them.',
  });
}

export function renameDocument(text: string, name: string): string {
  const {header = '', body} = splitDocument(text);
  return `---\nname: ${name}\n${header.replace(/^name:.*\n/im, '')}---\n\n${body}\n`;
}
