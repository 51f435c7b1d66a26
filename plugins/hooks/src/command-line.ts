import {expandHome} from 'hermes/shared';

const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+|(\S)/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;
const SHELL_OPERATOR = /^(\|\|?|&&?|;|\d?[<>].*)$/;

function unquote(word: string): string {
  return word.replace(QUOTED, (_, single?: string, double?: string, escaped?: string) =>
    String(single ?? double?.replace(/\\(["\\])/g, '$1') ?? escaped),
  );
}

/** Splits a command into words with a shell's quoting and `~`, but nothing else of a shell. */
export function splitCommand(command: string, home?: string): [string, ...string[]] {
  const [program, ...args] = [...command.matchAll(WORD)].map(([word, stray]) => {
    if (stray) throw new Error(`the command has an unmatched ${stray}`);
    if (SHELL_OPERATOR.test(word)) throw new Error(`"${word}" needs a shell, so write the command as sh -c '…'`);
    return word.startsWith('~') ? expandHome(unquote(word), home) : unquote(word);
  });
  if (!program) throw new Error('the command is empty');
  return [program, ...args];
}
