import {basename} from 'node:path';
import {type Argument, isKnown, textsOf} from '../shell/argument.ts';
import type {Discard} from '../steps.ts';
import {parseOptions} from './options.ts';

type Loss = Omit<Discard, 'folder'>;

const EVERYTHING = [':/'];
/** How a word that is not known yet was written, when it is a list of files rather than the name of a branch. */
const LISTS_FILES = /^…$|ls-files|--name-only|\b(find|ls|grep|rg)\b/;

const pathspecsOf = (paths: Argument[]) => (paths.every(({text}) => isKnown(text)) ? textsOf(paths) : EVERYTHING);

function checkout(args: Argument[]): Loss | undefined {
  const options = parseOptions(args, '-b -B --orphan --conflict --pathspec-from-file');
  const {operands} = options;
  if (options.has('-p --patch --pathspec-from-file')) return {pathspecs: EVERYTHING, loses: 'both'};
  const dashes = textsOf(args).indexOf('--');
  const paths = dashes < 0 ? [] : args.slice(dashes + 1);
  if (paths.length > 0)
    return {pathspecs: pathspecsOf(paths), loses: operands.length > paths.length ? 'both' : 'unstaged'};
  const [first, ...others] = operands;
  if (!first || dashes >= 0 || first.text === '-' || options.has('-b -B --orphan --detach -t --track'))
    return undefined;
  if (!isKnown(first.text) && !LISTS_FILES.test(first.source)) {
    return others.length > 0 ? {pathspecs: pathspecsOf(others), loses: 'both'} : undefined;
  }
  const pathspecs = pathspecsOf(operands);
  if (pathspecs === EVERYTHING) return {pathspecs, loses: 'both'};
  return {pathspecs, loses: 'unstaged', mayBeBranch: true};
}

/** The uncommitted changes that a git command throws away, for those commands that may as well throw away nothing. */
export function lossBy(subcommand: string, args: Argument[]): Loss | undefined {
  const {has, operands} = parseOptions(args, '-s --source --pathspec-from-file --prefix');
  const named = has('--pathspec-from-file --stdin') || operands.length === 0 ? EVERYTHING : pathspecsOf(operands);
  const when = (holds: boolean, pathspecs: string[], loses: Loss['loses']) => (holds ? {pathspecs, loses} : undefined);
  switch (subcommand) {
    case 'checkout':
      return checkout(args);
    case 'restore':
      return when(
        !has('-S --staged') || has('-W --worktree'),
        named,
        has('-S --staged -s --source') ? 'both' : 'unstaged',
      );
    case 'checkout-index':
      return when(has('-f --force') && !has('--prefix --temp'), named, 'unstaged');
    case 'read-tree':
      return when(has('--reset') && has('-u'), EVERYTHING, 'both');
    case 'rm':
      return when(has('-f --force') && !has('--cached -n --dry-run'), named, 'both');
    case 'mv':
      return when(has('-f --force'), pathspecsOf(operands.slice(-1)), 'both');
    case 'apply':
      return when(has('-R --reverse') && !has('--cached --check --stat'), EVERYTHING, 'both');
    case 'reset':
      return when(has('--merge'), EVERYTHING, 'staged');
    case 'merge':
    case 'cherry-pick':
    case 'revert':
    case 'am':
      return when(has('--abort --skip'), EVERYTHING, 'staged');
    case 'rebase':
      return when(has('--abort --skip'), EVERYTHING, 'both');
    default:
      return undefined;
  }
}

/** `git show HEAD:file > file` restores a file by other means. The loss is as seen from the file's own folder. */
export function lossByPrinting(words: Argument[], file: string): Loss | undefined {
  const [program, subcommand = ''] = textsOf(words);
  const printsFile = program === 'git' && /^(show|cat-file)$/.test(subcommand) && isKnown(file);
  return printsFile ? {pathspecs: [`:(literal)${basename(file)}`], loses: 'unstaged'} : undefined;
}
