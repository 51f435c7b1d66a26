import type {JsonSchema} from 'hermes/kit';
import {isObject} from 'hermes/shared';

/** Whitespace is bounded, or a small model may write it for ever. */
const BASE_RULES = String.raw`
space ::= (" " | "\n" [ \t]{0,16})?
character ::= [^"\\\x00-\x1f] | "\\" (escaped | "u" [0-9a-fA-F]{4})
string ::= "\"" character* "\""
natural ::= "0" | [1-9] [0-9]{0,14}
integer ::= "-"? natural
number ::= integer ("." [0-9]{1,16})? ([eE] [-+]? [0-9]{1,2})?
boolean ::= "true" | "false"
null ::= "null"
member ::= string ":" " "? value
object ::= "{" space (member ("," space member)* space)? "}"
array ::= "[" space (value ("," space value)* space)? "]"
value ::= object | array | string | number | boolean | null`;

const STRICT = {escaped: String.raw`["\\/bfnrt]`, trailer: ''};
/**
 * A grammar that forbids the token which a model wants makes it write something else. In a call, models write a
 * shell's `\;` with one backslash, and end the arguments and the call with one token, such as `"}}`.
 */
const FOR_CALLS = {escaped: String.raw`[^u\x00-\x1f]`, trailer: String.raw`[}\]\n]{0,3}`};

export const grammarForAnswer = (schema: JsonSchema) => grammarFor(schema, STRICT);
export const grammarForCall = (parameters: JsonSchema) => grammarFor({...parameters, type: 'object'}, FOR_CALLS);

/** A call's arguments as strict JSON, once they are complete. A backslash that escapes nothing stands for itself. */
export function completeArguments(written: string): string | undefined {
  if (!/[}\]]$/.test(written)) return undefined;
  const json = written.replace(/\\(.)/g, (pair, next) => ('"\\/bfnrtu'.includes(next) ? pair : `\\${pair}`));
  for (let trailing = 0; trailing <= 3; trailing++) {
    try {
      return JSON.stringify(JSON.parse(json.slice(0, json.length - trailing)));
    } catch {}
  }
  return undefined;
}

/** llama.cpp unrolls a counted repetition, and refuses a long one. */
const MOST_REPETITIONS = 200;

/** GBNF's strings have the escapes that JSON needs for JSON's own text. */
const literal = (value: unknown) => JSON.stringify(JSON.stringify(value));
const either = (options: string[]) => `(${options.join(' | ')})`;

function bounds(least: unknown, most: unknown): [number, number | undefined] {
  const usable = (count: unknown) => (typeof count === 'number' && count <= MOST_REPETITIONS ? count : undefined);
  return [usable(least) ?? 0, usable(most)];
}

/**
 * A llama.cpp grammar for JSON of this shape. It holds types, names, required and optional properties, choices
 * and short lengths; the caller validates the rest. node-llama-cpp's own converter makes every property required.
 */
function grammarFor(root: JsonSchema, {escaped, trailer}: typeof STRICT): string {
  const rules: string[] = [];
  const references = new Map<string, string>();
  const define = (body: string) => `rule-${rules.push(body) - 1}`;

  function reference(pointer: string): string {
    const known = references.get(pointer);
    if (known) return known;
    const index = rules.length;
    references.set(pointer, define('value'));
    const names = pointer.split('/').map((name) => name.replaceAll('~1', '/').replaceAll('~0', '~'));
    const target = names.slice(1).reduce<unknown>((node, name) => (node as JsonSchema | undefined)?.[name], root);
    if (names[0] === '#') rules[index] = visit(target);
    return `rule-${index}`;
  }

  function visit(schema: unknown): string {
    if (!isObject(schema)) return 'value';
    if (typeof schema.$ref === 'string') return reference(schema.$ref);
    if ('const' in schema) return literal(schema.const);
    if (Array.isArray(schema.enum) && schema.enum.length > 0) return either(schema.enum.map(literal));
    const type = schema.type ?? (schema.properties ? 'object' : schema.items ? 'array' : undefined);
    const options = schema.anyOf ?? schema.oneOf;
    if (!schema.properties && Array.isArray(options) && options.length > 0) {
      return either(options.map((option) => visit(isObject(option) ? {type, ...option} : option)));
    }
    if (!type && Array.isArray(schema.allOf) && schema.allOf.length === 1) return visit(schema.allOf[0]);
    return either([type].flat().map((name) => typed(name, schema)));
  }

  function typed(type: unknown, schema: JsonSchema): string {
    if (type === 'object') return object(schema);
    if (type === 'array') return array(schema);
    if (type === 'string') {
      const [least, most] = bounds(schema.minLength, schema.maxLength);
      return least || most !== undefined ? define(`"\\"" character{${least},${most ?? ''}} "\\""`) : 'string';
    }
    if (type === 'integer' && typeof schema.minimum === 'number' && schema.minimum >= 0) {
      return schema.minimum > 0 ? '[1-9] [0-9]{0,14}' : 'natural';
    }
    return ['integer', 'number', 'boolean', 'null'].includes(type as string) ? (type as string) : 'value';
  }

  function list(open: string, item: string, close: string, [least, most]: [number, number | undefined]): string {
    if (most === 0) return `"${open}${close}"`;
    const items = `${item} ("," space ${item}){${Math.max(0, least - 1)},${most === undefined ? '' : most - 1}} space`;
    return define(`"${open}" space (${items})${least > 0 ? '' : '?'} "${close}"`);
  }

  function array(schema: JsonSchema): string {
    const item = schema.prefixItems ? 'value' : define(visit(schema.items));
    return list('[', item, ']', bounds(schema.minItems, schema.maxItems));
  }

  function object({properties, required, additionalProperties}: JsonSchema): string {
    const needed: unknown[] = Array.isArray(required) ? required : [];
    const declared = isObject(properties) ? properties : {};
    const names = [...new Set([...Object.keys(declared), ...needed.map(String)])];
    if (names.length === 0) {
      const isClosed = additionalProperties === false || (isObject(properties) && !additionalProperties);
      return list('{', define(`string ":" " "? ${visit(additionalProperties)}`), '}', [0, isClosed ? 0 : undefined]);
    }
    // Built from the last property back: `later` follows a property, and `first` has none before it.
    let later = '';
    let first = '""';
    for (const name of names.reverse()) {
      const pair = define(`${literal(name)} ":" " "? ${visit(declared[name])}`);
      const isNeeded = needed.includes(name);
      first = define(isNeeded ? `${pair} ${later}` : `${pair} ${later} | ${first}`);
      later = define(`("," space ${pair})${isNeeded ? '' : '?'} ${later}`);
    }
    return define(`"{" space ${first} space "}"`);
  }

  const start = `root ::= " "? ${visit(root)} ${trailer}`;
  const numbered = rules.map((body, index) => `rule-${index} ::= ${body}`);
  return [start, ...numbered, BASE_RULES, `escaped ::= ${escaped}`, ''].join('\n');
}
