import {readFileSync} from 'node:fs';
import type {SourceMapPayload} from 'node:module';
import {join, sep} from 'node:path';

/** A source map whose sources are paths from the root. */
export type FileMap = Pick<SourceMapPayload, 'sources' | 'mappings'>;

export interface SourceMaps {
  files: Record<string, FileMap | undefined>;
  /** The built files in each pack, with the number of lines that come before each. */
  packs: Record<string, [name: string, linesBefore: number][]>;
}

export const SOURCE_MAPS = 'dist/source-maps.json.gz';

/** Puts the source's files and lines in place of the build's. Only this reads the maps, so they cost a run nothing. */
export function withSourceLines(stack: string, root: string): string {
  const {SourceMap} = process.getBuiltinModule('node:module');
  let maps: SourceMaps;
  try {
    const {gunzipSync} = process.getBuiltinModule('node:zlib');
    maps = JSON.parse(gunzipSync(readFileSync(join(root, SOURCE_MAPS))).toString());
  } catch {
    // The error that is being reported matters more.
    return stack;
  }
  const translate = (whole: string, path: string, line: string, column: string) => {
    const file = path.replaceAll(sep, '/');
    const [name, linesBefore] = maps.packs[file]?.findLast(([, before]) => before < Number(line)) ?? [file, 0];
    const map = maps.files[name];
    if (!map) return whole;
    const entry = new SourceMap({...map, version: 3} as SourceMapPayload).findEntry(
      Number(line) - linesBefore - 1,
      Number(column) - 1,
    );
    if (!('originalSource' in entry) || !entry.originalSource) return whole;
    return `${join(entry.originalSource)}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
  };
  const [before = '', ...frames] = stack.split(root + sep);
  return [before, ...frames.map((frame) => frame.replace(/^([^:\n]+):(\d+):(\d+)/, translate))].join(root + sep);
}
