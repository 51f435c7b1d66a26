import {isInside} from '../../kit/files.ts';
import type {ToolContext} from '../../kit/tools.ts';
import {HermesError} from '../../protocol/errors.ts';
import {backendFor} from '../terminal/backends/index.ts';
import {currentFolder, resolvePath} from '../terminal/folder.ts';
import {spillFolder} from '../terminal/output.ts';
import {DiskEntry, type FileEntry, shortPath} from './disk.ts';

/** Opens a path where the commands run. The function returns the entry, so that a local edit reads and writes without a pause. */
export async function openEntry(
  given: string | undefined,
  access: 'read' | 'write',
  context: ToolContext,
): Promise<() => FileEntry> {
  const path = resolvePath(given, context);
  const name = shortPath(path, currentFolder(context));
  const backend = await backendFor(context, context.cwd);
  if (backend.kind === 'here') {
    const refusal = backend.refusal(access, path);
    if (refusal) throw new HermesError('outside_sandbox', `Cannot ${access} ${name}: ${refusal}.`);
  } else if (access === 'write' || !isInside(spillFolder(context.profile.stateHome), path)) {
    const entry = await (await import('./remote-entry.ts')).openRemoteEntry(backend, path, name, context);
    return () => entry;
  }
  return () => new DiskEntry(path, name, currentFolder(context));
}
