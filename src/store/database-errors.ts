import {dirname} from 'node:path';
import {errorCode, errorMessage, HermesError} from '../protocol/errors.ts';
import {obstacleTo} from './obstacle.ts';

/** Failures that say only that something could not be written. */
const VAGUE = /^(SQLITE_(IOERR|CANTOPEN|READONLY)|ENOENT$)/;

const REASONS: Record<string, string> = {EROFS: 'the file system is read-only', EACCES: 'permission denied'};

/** Explains a failure of the file or the machine. Others, such as a violated constraint, pass unchanged. */
export function explainDatabaseError(error: unknown, path: string): unknown {
  const obstacle = VAGUE.test(errorCode(error) ?? '') ? obstacleTo(path) : undefined;
  const explained = (code: string, problem: string, suggestion: string) =>
    new HermesError(code, `${problem} (${REASONS[obstacle ?? ''] ?? errorMessage(error)}).`, {
      suggestion,
      cause: error,
    });

  // An extended code such as SQLITE_IOERR_WRITE starts with its primary one.
  switch (obstacle ?? errorCode(error)?.split('_', 2).join('_')) {
    case 'SQLITE_BUSY':
      return explained(
        'database_locked',
        `Another program kept ${path} locked for too long`,
        'Close the program that has it open, or wait for it to finish, and try again.',
      );
    case 'SQLITE_NOTADB':
    case 'SQLITE_CORRUPT':
      return explained(
        'database_corrupt',
        `${path} is damaged or is not an SQLite database`,
        'Restore it from a backup, salvage it with the `.recover` command of sqlite3, or move it away to start anew.',
      );
    case 'SQLITE_FULL':
    case 'ENOSPC':
    case 'EDQUOT':
      return explained('disk_full', `There is no room to write ${path}`, 'Free some disk space and try again.');
    case 'SQLITE_READONLY':
    case 'SQLITE_CANTOPEN':
    case 'SQLITE_PERM':
    case 'EACCES':
    case 'EPERM':
    case 'EROFS':
    case 'EEXIST':
    case 'ENOTDIR':
      return explained(
        'database_unwritable',
        `Cannot open ${path} for writing`,
        `Make it a writable file in a writable folder (${dirname(path)}), or point HERMES_HOME elsewhere. With --ephemeral, a chat or a prompt runs without saving anything.`,
      );
    case 'SQLITE_IOERR':
    case 'SQLITE_PROTOCOL':
      return explained(
        'database_io',
        `Cannot read or write ${path}`,
        'Check that the disk has room. On a network or VM shared folder, run `hermes config set database.journal_mode delete`.',
      );
    default:
      return error;
  }
}

/** Whether an explained failure leaves the database itself sound, so that it may still be read. */
export const isUnwritable = (error: unknown) =>
  ['disk_full', 'database_unwritable', 'database_io'].includes(errorCode(error) ?? '');

export function newerDatabase(path: string, found: number, known: number): HermesError {
  return new HermesError(
    'database_too_new',
    `${path} has format ${found}, from a newer Hermes; this one reads up to format ${known}.`,
    {suggestion: 'Upgrade Hermes. The file was left as it is.'},
  );
}

export function foreignDatabase(path: string): HermesError {
  return new HermesError('database_foreign', `${path} is a database of some other program.`, {
    suggestion: 'Move it away, and Hermes will make its own. The file was left as it is.',
  });
}
