import {type Argument, literal, textsOf} from '../shell/argument.ts';
import {parseOptions} from './options.ts';
import {type Classifier, DESTROYS_DATA, dangerous, RUNS, type Table} from './outcome.ts';

export const RUNS_DESTRUCTIVE_SQL = dangerous('runs destructive SQL');

const CHANGES_DATA = /(^|;)[ \t]*(insert|update|delete|replace|alter|create)\s/im;
const DROPS = /^\s*(drop\s+\w|truncate\s+\S)|^\s*alter\s+table\b.*\bdrop\b/is;
const CHANGES_ROWS = /^\s*(delete\s+from\b|update\s+\S+\s+set\b)/i;

export function isDestructiveSql(sql: string): boolean {
  const code = sql.replace(/'[^']*'|--[ \t].*|^[ \t]*--.*|\/\*[^*]*\*\//gm, ' ');
  return code
    .split(/;|^[\\.].*/m)
    .some((each) => DROPS.test(each) || (CHANGES_ROWS.test(each) && !/\bwhere\b/i.test(each)));
}

/** The files that a client's own commands read in, such as `\i` in psql and `.read` in SQLite. */
export const sqlFilesIn = (sql: string) =>
  [...sql.matchAll(/^[ \t]*(?:\\ir?|\\\.|\.read|source)[ \t]+['"]?([^\s'";]+)/gim)].map(([, file = '']) => file);

const argumentTexts = (args: Argument[]) => textsOf(args).map((text) => text.replace(/^(--[\w-]+=|-[ceQq])/, ''));

/** Looks for destructive statements in the arguments and in the input. */
const client =
  (destroys: (text: string) => boolean): Classifier =>
  (args, input) =>
    [...argumentTexts(args), input?.text ?? ''].some(destroys) ? DESTROYS_DATA : RUNS;

/** `fileFlags` are the flags that name a file of statements. */
const sqlClient =
  (fileFlags = ''): Classifier =>
  (args, input) => {
    const texts = [...argumentTexts(args), input?.text ?? ''];
    const named = parseOptions(args, fileFlags).values(fileFlags);
    const files = [...named, ...(input?.files ?? []), ...texts.flatMap(sqlFilesIn).map(literal)];
    const outcome = texts.some(isDestructiveSql) ? RUNS_DESTRUCTIVE_SQL : RUNS;
    return {...outcome, opens: files.map((path) => ({kind: 'sql', path}))};
  };

/** Its database is a file, which may lie elsewhere or be one of Hermes's own. */
const fileSqlClient: Classifier = (args, input) => {
  const changes = [...textsOf(args), input?.text ?? ''].some((text) => CHANGES_DATA.test(text));
  const [path] = parseOptions(args, '-init -cmd -separator -c').operands;
  return {...sqlClient('-init -f')(args, input), writes: changes && path ? [{path, keeps: true}] : []};
};

export const DATABASES: Table = {
  'psql cqlsh': sqlClient('-f --file'),
  'mysql mariadb': sqlClient(),
  sqlcmd: sqlClient('-i'),
  'clickhouse-client': sqlClient('--queries-file'),
  'sqlite3 sqlite duckdb': fileSqlClient,
  'redis-cli valkey-cli': client((text) => /^[ \t]*(flushall|flushdb|shutdown)\b/im.test(text)),
  'mongo mongosh': client((text) => /\.(drop|dropDatabase)\(|\.(deleteMany|remove)\(\s*(\{\s*\}\s*)?\)/.test(text)),
  mysqladmin: client((text) => /^(drop|shutdown)$/.test(text)),
  pg_restore: (args) => (parseOptions(args, '-d -h -p -U -f').has('-c --clean') ? DESTROYS_DATA : RUNS),
  mongorestore: client((text) => text === '--drop'),
  'dropdb dropuser': DESTROYS_DATA,
};
