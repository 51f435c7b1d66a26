import {forEachChild, type Pipeline, parse, type SyntaxNode} from 'unbash';

/** A writer that prints this much after its reader has left, as `yes` does, is taken to be endless. */
const MOST_UNREAD_BYTES = 64 * 1024 * 1024;
/** The relay's exit code after it has cut such a writer off. */
const CUT_OFF = 213;
const SEARCHERS = ['grep', 'egrep', 'fgrep', 'rg'];

/** A shell without the option would exit at the attempt, so it is tried in a subshell first. */
const HAS_OPTION = '(set -o pipefail) 2>/dev/null';

/** All on one line, so that the shell's errors name the command's own line numbers. */
const PRELUDE = [
  `${HAS_OPTION} || { echo "This shell lacks pipefail, which a check with a pipe needs. Install bash."; exit 126; }`,
  'set -o pipefail',
  `_hermes_relay() { cat 2>/dev/null || [ $(head -c ${MOST_UNREAD_BYTES} | wc -c) -lt ${MOST_UNREAD_BYTES} ] || return ${CUT_OFF}; }`,
  `_hermes_status() { set -- $?; [ $1 = ${CUT_OFF} ] || return $1; }`,
].join('; ');

/** In `! tests | grep -q FAIL`, failing tests would fail the pipeline, and so pass the check. */
function asksOnlyForAMatch({prefixes, commands}: Pipeline, isCondition: boolean): boolean {
  const last = commands.at(-1);
  const isTested = isCondition || prefixes.some(({type}) => type === 'Negation');
  return isTested && last?.type === 'Command' && SEARCHERS.includes(last.name?.value ?? '');
}

/**
 * Rewrites a command so that a pipeline fails when any part of it does. `pipefail` alone is not enough: `head` and
 * `grep -q` leave early, which kills their writer before it can say whether it passed. So each writer gets a relay
 * that goes on reading after its reader has left.
 */
export function withPipefail(command: string): string {
  const insertions: {at: number; text: string}[] = [];
  function visit(node: SyntaxNode, isCondition: boolean): void {
    // The positions in a script between escaped backticks are not those of the command.
    if (node.type === 'Script' && node.source !== undefined) return;
    if (node.type === 'Pipeline') {
      const status = asksOnlyForAMatch(node, isCondition) ? ':' : '_hermes_status';
      for (const [index, {pos, end}] of node.commands.slice(0, -1).entries()) {
        insertions.push(
          {at: pos, text: '{ '},
          {at: end, text: ` ${node.operators[index]} _hermes_relay; ${status}; }`},
        );
      }
    }
    forEachChild(node, (child) => visit(child, 'clause' in node ? child === node.clause : isCondition));
  }
  const script = parse(command);
  if (script.errors?.length) return `${HAS_OPTION} && set -o pipefail; ${command}`;
  visit(script, false);
  if (insertions.length === 0) return command;
  const rewritten = insertions
    .sort((a, b) => b.at - a.at)
    .reduce((whole, {at, text}) => whole.slice(0, at) + text + whole.slice(at), command);
  return `${PRELUDE}; ${rewritten}`;
}
