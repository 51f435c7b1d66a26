import {isDeepStrictEqual} from 'node:util';
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isPair,
  isScalar,
  isSeq,
  type Pair,
  type ParsedNode,
  stringify,
  type YAMLMap,
} from 'yaml';
import {lineEnding} from '../kit/text.ts';
import {type KeyPath, valueAt} from './keys.ts';

type Entry = Pair<ParsedNode, ParsedNode | null>;

/** One line for each value, quoted wherever PyYAML would take it for something else (`off`, `1:30`). */
export const RENDERING = {
  lineWidth: 0,
  blockQuote: false,
  doubleQuotedAsJSON: true,
  flowCollectionPadding: false,
  compat: 'yaml-1.1',
} as const;

const isBlock = (node: unknown) => isCollection(node) && !node.flow;
const isEmpty = (node: ParsedNode) => node.range[0] === node.range[1];
const needsLines = (value: unknown) => typeof value === 'object' && value !== null && Object.keys(value).length > 0;

function inline(value: unknown, withinFlow: boolean, replaced?: unknown): string {
  const quotes = typeof value === 'string' && isScalar(replaced) ? replaced.type : undefined;
  const defaultStringType = quotes === 'QUOTE_DOUBLE' || quotes === 'QUOTE_SINGLE' ? quotes : 'PLAIN';
  if (typeof value === 'string' && value.includes('\n')) return JSON.stringify(value);
  const options = {...RENDERING, defaultStringType, collectionStyle: 'flow'} as const;
  return withinFlow ? stringify([value], options).trim().slice(1, -1) : stringify(value, options).trim();
}

/** Edits of a YAML text at the offsets of its nodes. Each gives the new text. */
class Source {
  readonly #text: string;
  readonly #eol: string;
  readonly #indent: number;

  constructor(text: string) {
    this.#text = text;
    this.#eol = lineEnding(text);
    this.#indent = /^( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2;
  }

  #replace(start: number, end: number, insertion: string): string {
    return this.#text.slice(0, start) + insertion + this.#text.slice(end);
  }

  #lineStart(offset: number): number {
    const before = this.#text.slice(0, offset);
    return Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1;
  }

  #lineEnd = (offset: number) => offset + this.#text.slice(offset).search(/[\r\n]|$/);
  #column = (node: ParsedNode) => node.range[0] - this.#lineStart(node.range[0]);
  #afterColon = (entry: Entry) => this.#text.indexOf(':', entry.key.range[1]) + 1;

  /** Where the last value ends, before any comments and blank lines that the parser counts in. */
  #end(item: Entry | ParsedNode): number {
    if (isPair(item)) return item.value && !isEmpty(item.value) ? this.#end(item.value) : this.#afterColon(item);
    const last = isCollection(item) && !item.flow ? item.items.at(-1) : undefined;
    return last ? this.#end(last) : this.#text.slice(0, item.range[1]).trimEnd().length;
  }

  /** `value` in block style, each line after a line break. */
  #lines(value: unknown, column: number): string {
    const lines = stringify(value, {...RENDERING, indent: Math.max(2, this.#indent)}).trimEnd();
    return `\n${lines}`.replaceAll('\n', this.#eol + ' '.repeat(column));
  }

  appendToFile(entries: unknown): string {
    const separator = /[^\r\n]$/.test(this.#text) ? this.#eol : '';
    return this.#text + separator + this.#lines(entries, 0).slice(this.#eol.length) + this.#eol;
  }

  /** Adds the entries of a map, or the items of a list, to a collection of the same kind. */
  append(collection: ParsedNode, additions: unknown): string {
    if (isBlock(collection)) {
      const end = this.#lineEnd(this.#end(collection));
      return this.#replace(end, end, this.#lines(additions, this.#column(collection)));
    }
    const last = isCollection(collection) ? collection.items.at(-1) : undefined;
    const end = last ? this.#end(last) : collection.range[0] + 1;
    return this.#replace(end, end, (last ? ', ' : '') + inline(additions, false).slice(1, -1));
  }

  replaceNode(node: ParsedNode, replacement: string): string {
    return this.#replace(node.range[0], this.#end(node), replacement);
  }

  replaceValue(entry: Entry, value: unknown, withinFlow: boolean): string {
    const old = entry.value && !isEmpty(entry.value) ? entry.value : undefined;
    const staysInline = withinFlow || !needsLines(value) || (isCollection(old) && old.flow && old.items.length > 0);
    if (old && !isBlock(old) && staysInline) return this.replaceNode(old, inline(value, withinFlow, old));

    const colon = this.#afterColon(entry);
    if (withinFlow) return this.#replace(colon, colon, ` ${inline(value, true)}`);
    const end = this.#lineEnd(this.#end(entry));
    // The comment on the key's line stays there.
    const remark = isBlock(old)
      ? this.#text.slice(colon, this.#lineEnd(colon))
      : this.#text.slice(this.#end(entry), end);
    if (staysInline) return this.#replace(colon, end, ` ${inline(value, false)}${remark}`);
    const keepsShape = old && isBlock(old) && isSeq(old) === Array.isArray(value);
    const column = keepsShape ? this.#column(old) : this.#column(entry.key) + this.#indent;
    return this.#replace(colon, end, remark + this.#lines(value, column));
  }

  remove(map: YAMLMap.Parsed, entry: Entry): string {
    const start = entry.key.range[0];
    if (!map.flow) {
      const end = this.#lineEnd(this.#end(entry));
      return this.#replace(this.#lineStart(start), end + (this.#text.startsWith('\r\n', end) ? 2 : 1), '');
    }
    const index = map.items.indexOf(entry);
    const [previous, next] = [map.items[index - 1], map.items[index + 1]];
    if (next) return this.#replace(start, next.key.range[0], '');
    return this.#replace(previous ? this.#end(previous) : start, this.#end(entry), '');
  }
}

/**
 * Gives `text` with the value that `wanted` has at `path`, touching as little as possible.
 * Unusual layouts may come out wrong, so the caller must check the result.
 */
export function spliceYaml(text: string, document: Document.Parsed, path: KeyPath, wanted: unknown, removes: boolean) {
  const source = new Source(text);
  let node = document.contents;
  for (const [depth, name] of path.entries()) {
    const value = valueAt(wanted, path.slice(0, depth + 1));
    const isLast = depth === path.length - 1;
    if (isSeq(node)) {
      const item = node.items[Number(name)];
      if (!item) return source.append(node, [value]);
      if (isLast || !isCollection(item)) return source.replaceNode(item, inline(value, Boolean(node.flow), item));
      node = item;
      continue;
    }
    if (!isMap(node)) return source.appendToFile({[name]: value});

    const entry = node.items.findLast(({key}) => isScalar(key) && String(key.value) === name);
    if (!entry) return removes && isLast ? text : source.append(node, {[name]: value});
    if (removes && isLast) return source.remove(node, entry);
    const old = entry.value;
    const next = path[depth + 1];
    if (next !== undefined && isAlias(old) && isMap(old.resolve(document))) {
      const override = inline({[next]: valueAt(value, [next]) ?? null}, false).slice(1);
      return source.replaceNode(old, `{<<: *${old.source}, ${override}`);
    }
    if (isLast && isSeq(old) && old.items.length > 0 && Array.isArray(value) && value.length > old.items.length) {
      const kept = value.slice(0, old.items.length);
      if (isDeepStrictEqual(old.toJS(document), kept)) return source.append(old, value.slice(kept.length));
    }
    const removesItem = removes && isSeq(old) && depth === path.length - 2;
    if (isLast || removesItem || !isCollection(old) || old.items.length === 0) {
      return source.replaceValue(entry, value, Boolean(node.flow));
    }
    node = old;
  }
  return text;
}
