import {lineEnding} from '../kit/text.ts';
import {scanEnv} from './dotenv.ts';

function quote(value: string): string {
  if (/^[\w@%+=:,./-]+$/.test(value)) return value;
  if (!/['\\\r\n]/.test(value)) return `'${value}'`;
  const escaped = value.replace(/["\\]|\$(?=\{)/g, '\\$&');
  return `"${escaped.replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`;
}

/** Sets a variable in the text of a `.env`, or removes it when `value` is undefined. */
export function editEnv(text: string, name: string, value: string | undefined): string {
  const matches = scanEnv(text).assignments.filter((assignment) => assignment.name === name);
  if (value === undefined)
    return matches.reduceRight((rest, {start, end}) => rest.slice(0, start) + rest.slice(end), text);
  const last = matches.at(-1);
  if (last) return text.slice(0, last.valueStart) + quote(value) + text.slice(last.valueStart + last.source.length);
  const eol = lineEnding(text);
  return `${text}${/[^\r\n]$/.test(text) ? eol : ''}${name}=${quote(value)}${eol}`;
}
