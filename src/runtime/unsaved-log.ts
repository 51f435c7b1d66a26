import type {SessionLog} from '../protocol/sessions.ts';

/** The log of an ephemeral session. The session holds its entries in memory, so there is nothing to write. */
export function unsavedLog(): SessionLog {
  const nothing = async () => {};
  return {
    id: `unsaved_${crypto.randomUUID()}`,
    read: async () => [],
    append: nothing,
    rewind: nothing,
    reclaim: async () => false,
    release: nothing,
  };
}
