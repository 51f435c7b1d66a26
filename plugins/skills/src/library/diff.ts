import {createTwoFilesPatch, FILE_HEADERS_ONLY} from 'diff';
import {decodeText} from 'hermes/shared';
import {isSameFile, type Tree} from './tree.ts';

/** A unified diff of all the files that differ; empty when none does. */
export function diffTrees(name: string, before: Tree, after: Tree): string {
  const paths = [...new Set([...before.keys(), ...after.keys()])].sort();
  const diffs = paths.map((path) => {
    if (isSameFile(before.get(path), after.get(path))) return '';
    const label = (tree: Tree) => (tree.has(path) ? `${name}/${path}` : '/dev/null');
    const text = (tree: Tree) => decodeText(tree.get(path)?.bytes ?? Buffer.alloc(0));
    const [old, next] = [text(before), text(after)];
    const options = {context: 3, timeout: 2000, headerOptions: FILE_HEADERS_ONLY, stripTrailingCr: true};
    const patch =
      !(old + next).includes('\0') &&
      createTwoFilesPatch(label(before), label(after), old, next, undefined, undefined, options);
    return patch || `--- ${label(before)}\n+++ ${label(after)}\n[No diff: the file is binary or too different.]\n`;
  });
  return diffs.join('');
}
