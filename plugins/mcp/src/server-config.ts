import {closest, type Profile, UsageError} from 'hermes/kit';
import {isObject} from 'hermes/shared';
import * as z from 'zod/mini';
import {serverConfigKey, serverNames} from './settings.ts';

const word = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String));
const words = z.nullish(
  z.union([
    z.array(word),
    z.pipe(
      z.string(),
      z.transform((one) => [one]),
    ),
  ]),
);
const table = z.nullish(z.record(z.string(), word));
const seconds = (fallback: number) => z._default(z.coerce.number().check(z.positive(), z.maximum(2e6)), fallback);

const schema = z.object({
  command: z.nullish(z.string()),
  args: words,
  env: table,
  cwd: z.nullish(z.string()),
  url: z.nullish(z.url({protocol: /^https?$/})),
  headers: table,
  transport: z.nullish(z.string()),
  auth: z.nullish(z.string()),
  enabled: z._default(z.union([z.boolean(), z.stringbool()]), true),
  timeout: seconds(300),
  connect_timeout: seconds(60),
  tools: z.nullish(z.object({include: words, exclude: words})),
});

export type ServerConfig = z.output<typeof schema> & {name: string};

/** The filter that a key is a slip for, or another program's name of. */
function filterMeantBy(key: string): string | undefined {
  if (/^((exclude|disabled|blocked|denied).?tools|deny|block)$/i.test(key)) return 'tools.exclude';
  if (/^((include|enabled|allowed).?tools|allow)$/i.test(key)) return 'tools.include';
  const meant = closest(key, ['include', 'exclude']);
  return meant && `tools.${meant}`;
}

/** A slip in a key that limits a server would offer the very tools that the user meant to keep out. */
function misspeltLimit(entry: unknown): string | undefined {
  const keysOf = (value: unknown) => (isObject(value) ? Object.keys(value) : []);
  for (const key of keysOf(entry).filter((key) => !(key in schema.shape))) {
    if (key === 'disabled' && Reflect.get(entry as object, key))
      return '"disabled" is not read. Write "enabled: false".';
    const meant = filterMeantBy(key) ?? closest(key, ['tools', 'enabled']);
    if (meant) return `"${key}" is not read. Did you mean ${meant}?`;
  }
  for (const key of keysOf((entry as {tools?: unknown}).tools)) {
    const meant = filterMeantBy(key);
    if (meant && meant !== `tools.${key}`) return `"tools.${key}" is not read. Did you mean ${meant}?`;
  }
  return undefined;
}

export function checkServer(name: string, entry: unknown): ServerConfig {
  const invalid = (problem: string) =>
    new UsageError('invalid_mcp_server', `${serverConfigKey(name)}: ${problem}`, {
      suggestion: 'Correct it with `hermes config edit`.',
    });
  const parsed = schema.safeParse(entry);
  if (!parsed.success)
    throw invalid(
      `check the value of ${parsed.error.issues.map(({path}) => path.join('.') || 'the whole entry').join(', ')}.`,
    );
  const {command, url, auth, enabled} = parsed.data;
  const slip = enabled && misspeltLimit(entry);
  if (slip) throw invalid(slip);
  if (enabled && Boolean(command) === Boolean(url)) throw invalid('give either a command or a url.');
  if (enabled && auth === 'oauth') throw invalid('OAuth sign-in is not supported. Put a token in headers instead.');
  return {...parsed.data, name};
}

export function requireServer(profile: Profile, name: string): string {
  if (serverNames(profile).includes(name)) return name;
  throw new UsageError('mcp_server_not_found', `There is no MCP server "${name}".`, {
    suggestion: '`hermes mcp list` shows them.',
  });
}

export const readServer = (profile: Profile, name: string) =>
  checkServer(name, profile.read(serverConfigKey(requireServer(profile, name))));
