import * as z from 'zod/mini';

/** The first file of an archive. Those of earlier releases and of Hermes Agent have none. */
export const MANIFEST = '.hermes-backup.json';

const schema = z.object({
  profile: z.string(),
  home: z.string(),
  root: z.string(),
  user_home: z.string(),
  /** The time it was made, or else one more than any archive beside it has, so that the last made is the highest. */
  order: z.number(),
  /** In the snapshot from before an import: the files that the import added, which going back removes. */
  added: z.optional(z.array(z.string())),
});

export type Manifest = z.infer<typeof schema>;

export function parseManifest(text: string): Manifest {
  const parsed = z.safeParse(schema, JSON.parse(text));
  if (!parsed.success) throw new Error(`${MANIFEST} in it is not understood`);
  return parsed.data;
}
