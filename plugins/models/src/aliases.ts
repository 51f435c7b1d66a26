import {formatTable, type ModelCatalog} from 'hermes/kit';

/** As `--json` gives them. */
export const listAliases = (catalog: ModelCatalog) =>
  catalog.aliases().map(({alias, provider = null, model}) => ({alias, provider, model}));

export function formatAliases(aliases: ReturnType<typeof listAliases>): Promise<string> {
  const rows = aliases.map(({alias, provider, model}) => [alias, provider, model]);
  return formatTable(['Alias', 'Provider', 'Model'], rows);
}
