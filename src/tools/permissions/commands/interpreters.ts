import {basename} from 'node:path';
import {ANYTHING, type Argument, DOWNLOADED, textsOf} from '../shell/argument.ts';
import {FRAMEWORK_SCRIPTS} from './frameworks.ts';
import {parseOptions} from './options.ts';
import {
  type Classifier,
  DELETES_RECURSIVELY,
  type Input,
  type Outcome,
  READS,
  RUNS,
  RUNS_DOWNLOAD,
  type Source,
  type Table,
  unresolved,
  writing,
} from './outcome.ts';
import {scriptsRun} from './runners.ts';

const RUNS_PIPED_CODE = unresolved('runs code that another command produces');
const RECURSIVE_DELETE_CALL = /\b(rmtree|rm_rf|remove_tree)\s*\(|\brm(dir)?(Sync)?\([^;\n]{0,200}recursive/;

const isStdin = (script: Argument | undefined) => !script || /^(-|\/dev\/stdin|\/dev\/fd\/0)$/.test(script.text);
const isPipe = (script: Argument | undefined) => script?.text.startsWith('/dev/fd/') && !isStdin(script);

function shellScript([script, ...args]: Argument[], input: Input | undefined, isSourced = false): Outcome {
  if (isPipe(script)) return RUNS_PIPED_CODE;
  const running = (paths: Argument[]): Outcome => ({
    ...RUNS,
    opens: paths.map((path) => ({kind: 'shell', path, args, isSourced})),
  });
  if (script && !isStdin(script)) return running([script]);
  if (!input || input.from === 'file') return running(input?.files ?? []);
  return input.text === ANYTHING ? RUNS_PIPED_CODE : {...RUNS, scripts: [input.text]};
}

function shell(args: Argument[], input: Input | undefined): Outcome {
  const words = args.map((arg) => (/^\+[a-z]+$/i.test(arg.text) ? {...arg, text: `-${arg.text.slice(1)}`} : arg));
  const options = parseOptions(words, '-o -O --rcfile --init-file', true);
  const [first, , ...parameters] = options.operands;
  if (!options.has('-c')) {
    const outcome = shellScript(options.has('-s') ? [] : options.operands, input);
    // `-n` only checks the syntax.
    return options.has('-n') ? {...outcome, opens: []} : outcome;
  }
  const own = options.has('-i --rcfile --init-file') ? RUNS : READS;
  return {...own, scripts: [first?.text ?? ANYTHING], parameters};
}

/** `code` lists the flags whose value is a program, and `valued` the others that take a value. */
function interpreter(code: string, valued = ''): Classifier {
  return (args, input) => {
    const options = parseOptions(args, `${code} ${valued}`, true);
    const [script] = options.operands;
    const inline = textsOf(options.values(code));
    const readsStdin = inline.length === 0 && isStdin(script);
    if (readsStdin && input && input.from !== 'file') inline.push(input.text);
    if (inline.includes(DOWNLOADED)) return RUNS_DOWNLOAD;
    if (inline.includes(ANYTHING) || (inline.length === 0 && isPipe(script))) return RUNS_PIPED_CODE;
    if (inline.length === 0 && FRAMEWORK_SCRIPTS.test(basename(script?.text ?? ''))) {
      return {...RUNS, commands: [options.operands]};
    }
    const opens = inline.map((text): Source => ({kind: 'inline code', text}));
    if (script && !readsStdin && inline.length === 0 && !options.has('-m')) opens.push({kind: 'code', path: script});
    return {...(inline.some((text) => RECURSIVE_DELETE_CALL.test(text)) ? DELETES_RECURSIVELY : RUNS), opens};
  };
}

const python: Classifier = (args, input) => {
  const at = args.findIndex(({text}) => text === '-m');
  const isModule = at >= 0 && parseOptions(args.slice(0, at), '-W -X').operands.length === 0;
  if (!isModule) return interpreter('-c', '-W -X -m')(args, input);
  const command = args.slice(at + 1);
  // Other modules only share their name with a program: `python -m venv`, `python -m ping`.
  return /^(pip|twine|uv|poetry|pipx|django|alembic|flask)$/.test(basename(command[0]?.text ?? ''))
    ? {...RUNS, commands: [command]}
    : RUNS;
};

const node: Classifier = (args, input) => {
  const [flag, script = ''] = textsOf(args);
  if (flag === '--run') return {...RUNS, opens: [scriptsRun([script])]};
  return interpreter('-e -p --eval --print', '-r --require --import')(args, input);
};

/** Perl and Ruby edit files in place with `-i`. */
const streamEditor: Classifier = (args, input) => {
  const outcome = interpreter('-e -E', '-I -M -r')(args, input);
  const options = parseOptions(args, '-e -E -I -M -r', true);
  return outcome.level === 'ordinary' && options.has('-i') ? writing(options.operands) : outcome;
};

export const INTERPRETERS: Table = {
  'sh bash dash ash ksh': shell,
  // These have syntax of their own, so a Bash parse cannot vouch that their code only reads.
  'zsh fish csh tcsh': (args, input) => {
    const outcome = shell(args, input);
    return outcome.level === 'read-only' ? {...outcome, ...RUNS} : outcome;
  },
  'source .': (args, input) => shellScript(args, input, true),
  'python pypy': python,
  'node nodejs tsx ts-node': node,
  'perl ruby': streamEditor,
  php: interpreter('-r', '-d'),
  'lua rscript osascript': interpreter('-e'),
  'pwsh powershell': interpreter('-c -Command'),
};
