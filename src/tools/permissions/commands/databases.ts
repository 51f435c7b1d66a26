import {textsOf} from '../shell/argument.ts';
import {parseOptions} from './options.ts';
import {type Classifier, DESTROYS_DATA, dangerous, RUNS, type Table} from './outcome.ts';

const DROPS = /^\s*(drop\s+\w|truncate\s+\S)|^\s*alter\s+table\b.*\bdrop\b/is;
const CHANGES_ROWS = /^\s*(delete\s+from\b|update\s+\S+\s+set\b)/i;

function isDestructive(sql: string): boolean {
  const code = sql.replace(/'[^']*'|--[ \t].*|\/\*[^*]*\*\//g, ' ');
  return code
    .split(/;|^[\\.].*/m)
    .some((each) => DROPS.test(each) || (CHANGES_ROWS.test(each) && !/\bwhere\b/i.test(each)));
}

/** Looks for destructive statements in the arguments and in the input. */
const client =
  (destroys: (text: string) => boolean, outcome = DESTROYS_DATA): Classifier =>
  (args, input) => {
    const texts = textsOf(args).map((text) => text.replace(/^(--[\w-]+=|-[ceQq])/, ''));
    return [...texts, input?.text ?? ''].some(destroys) ? outcome : RUNS;
  };

export const DATABASES: Table = {
  'psql mysql mariadb sqlite3 sqlite duckdb sqlcmd clickhouse-client cqlsh': client(
    isDestructive,
    dangerous('runs destructive SQL'),
  ),
  'redis-cli valkey-cli': client((text) => /^[ \t]*(flushall|flushdb|shutdown)\b/im.test(text)),
  'mongo mongosh': client((text) => /\.(drop|dropDatabase)\(|\.(deleteMany|remove)\(\s*(\{\s*\}\s*)?\)/.test(text)),
  mysqladmin: client((text) => /^(drop|shutdown)$/.test(text)),
  pg_restore: (args) => (parseOptions(args, '-d -h -p -U -f').has('-c --clean') ? DESTROYS_DATA : RUNS),
  mongorestore: client((text) => text === '--drop'),
  'dropdb dropuser': DESTROYS_DATA,
};
