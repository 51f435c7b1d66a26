import {errorCode, errorMessage, HermesError, UsageError} from '../protocol/errors.ts';
import {obstacleTo} from '../store/obstacle.ts';

const SYSTEM_REMEDIES: Record<string, string> = {
  EACCES: 'Check the permissions of that path.',
  EPERM: 'Check the permissions of that path.',
  EROFS:
    'The file system is read-only. Point HERMES_HOME at a writable folder. With --ephemeral, a chat or a prompt runs without saving anything.',
  ENOSPC: 'The disk is full. Free some space and try again.',
  EDQUOT: 'Your disk quota is used up. Free some space and try again.',
  EFBIG: 'There is no room for a file this large. Check `ulimit -f`.',
};

const LOCK = /\.([^\\/]+)\.hermes-lock[^\\/]*$/;

/** Adds the remedy to a failure of the file system. Other errors pass unchanged. */
export function explainSystemError(error: unknown): unknown {
  const {syscall, path = ''} = (error ?? {}) as NodeJS.ErrnoException;
  const isDisguised = errorCode(error) === 'ENOENT' && syscall === 'mkdir';
  const code = (isDisguised ? obstacleTo(path) : errorCode(error)) ?? '';
  const suggestion = SYSTEM_REMEDIES[code];
  if (!suggestion) return error;
  // The user knows the file, not the lock beside it.
  const message =
    isDisguised || LOCK.test(path) ? `Cannot write ${path.replace(LOCK, '$1')} (${code}).` : errorMessage(error);
  return new HermesError('file_system', message, {suggestion});
}

/** Node throws a bare ENOENT wherever it is asked for a working folder that was deleted. */
export function requireWorkingFolder(): void {
  try {
    process.cwd();
  } catch (cause) {
    const suggestion = 'Change to another folder with cd, and try again.';
    throw new UsageError('no_such_folder', 'The working folder no longer exists.', {suggestion, cause});
  }
}
