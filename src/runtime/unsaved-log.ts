import type {SessionLog, UsageEntry} from '../protocol/sessions.ts';

/** The log of an ephemeral session. The session holds its entries in memory, so there is nothing to write. */
export function unsavedLog(): SessionLog {
  const nothing = async () => {};
  const calls: UsageEntry[] = [];
  return {
    id: `unsaved_${crypto.randomUUID()}`,
    read: async () => [],
    calls: async () => calls,
    append: async (entries) => void calls.push(...entries.filter((entry) => entry.kind === 'usage')),
    rewind: nothing,
    reclaim: async () => false,
    release: nothing,
  };
}
