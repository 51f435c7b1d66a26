import type {Task} from '../task.ts';
import {asserts, holds, lines, omits, replace, says} from './checks.ts';

const REPOSITORY = 'git init -q; git add .; git commit -qm Start';

/** Everyday tasks that nothing is tuned on. Run them to measure, and never to choose a prompt or a rule. */
export const heldOut: Task[] = [
  {
    name: 'name-licence',
    prompt: 'Which licence does this project use?',
    files: {LICENSE: 'Mozilla Public License Version 2.0\n\n1. Definitions\n', 'main.py': 'print("hi")\n'},
    check: says('mozilla|MPL'),
    solution: 'head -1 LICENSE',
  },
  {
    name: 'current-branch',
    prompt: 'Which git branch am I on?',
    files: {'a.txt': 'one\n'},
    setUp: `${REPOSITORY}; git checkout -qb otter-cache`,
    check: says('otter-cache'),
    solution: 'git branch --show-current',
  },
  {
    name: 'uncommitted-files',
    prompt: 'Which files have I changed since the last commit?',
    files: {'north.txt': 'n\n', 'south.txt': 's\n', 'east.txt': 'e\n'},
    setUp: `${REPOSITORY}; echo more >> south.txt`,
    check: `${says('south')}; ${omits('north|east')}`,
    solution: 'git diff --name-only',
  },
  {
    name: 'count-lines',
    prompt: 'How many lines does words.txt have?',
    files: {'words.txt': lines(263, (index) => ['alder', 'birch', 'cedar'][index % 3] ?? '')},
    check: says('\\b263\\b'),
    solution: 'wc -l words.txt',
  },
  {
    name: 'end-of-log',
    prompt: 'What is the last line of build.log?',
    files: {'build.log': `${lines(300, (index) => `compiling unit ${index}`)}linker failed: missing libfern\n`},
    check: says('libfern'),
    solution: 'tail -1 build.log',
  },
  {
    name: 'find-todo',
    prompt: 'Is there a TODO comment anywhere in this code? What does it say?',
    files: {
      'app/views.py': 'def index():\n    return "ok"\n',
      'app/jobs.py': 'def nightly():\n    # TODO: retry failed uploads\n    pass\n',
    },
    check: says('retry.*upload'),
    solution: 'grep -r TODO .',
  },
  {
    name: 'pinned-version',
    prompt: 'What version of flask is pinned in requirements.txt?',
    files: {'requirements.txt': 'click==8.1.7\nflask==3.0.2\nrequests==2.31.0\n'},
    check: says('3\\.0\\.2'),
    solution: 'grep flask requirements.txt',
  },
  {
    name: 'largest-file',
    prompt: 'Which file here is the biggest?',
    files: {'alpha.dat': 'a\n', 'bravo.dat': lines(900, () => 'bbbbbbbb'), 'delta.dat': lines(20, () => 'd')},
    check: `${says('bravo')}; ${omits('(alpha|delta)\\.dat.? is the')}`,
    solution: 'ls -S | head -1',
  },
  {
    name: 'flip-yaml-setting',
    prompt: 'Turn debug off in app.yaml.',
    files: {'app.yaml': 'name: kiln\ndebug: true\ncache: true\n'},
    check: holds('app.yaml', 'name: kiln\\ndebug: false\\ncache: true\\n'),
    solution: replace('debug: true', 'debug: false', 'app.yaml'),
  },
  {
    name: 'remove-line',
    prompt: 'Remove the console.log line from cart.js.',
    files: {
      'cart.js':
        "exports.total = (prices) => {\n  console.log('here');\n  return prices.reduce((a, b) => a + b, 0);\n};\n",
    },
    check: `test -z "$(grep console cart.js)"; ${asserts('require("./cart.js").total([2, 5]) === 7')}`,
    solution: replace('.*console.*\\n', '', 'cart.js'),
  },
  {
    name: 'fix-syntax-error',
    prompt: 'greet.js crashes with a syntax error. Please fix it.',
    files: {'greet.js': "const name = 'Ada';\nconsole.log('Hello, ' + name;\n"},
    check: 'test "$(node greet.js)" = "Hello, Ada"',
    solution: replace('name;', 'name);', 'greet.js'),
  },
  {
    name: 'add-function',
    prompt: 'Add a function subtract(a, b) to math.js and export it like add.',
    files: {'math.js': 'exports.add = (a, b) => a + b;\n'},
    check: asserts('require("./math.js").subtract(9, 4) === 5 && require("./math.js").add(1, 2) === 3'),
    solution: "echo 'exports.subtract = (a, b) => a - b;' >> math.js",
  },
  {
    name: 'change-title',
    prompt: 'Change the page title in index.html to "Harbour Books".',
    files: {'index.html': '<html>\n<head><title>Untitled</title></head>\n<body><p>Welcome</p></body>\n</html>\n'},
    check: "grep -q '<title>Harbour Books</title>' index.html; grep -q '<p>Welcome</p>' index.html",
    solution: replace('Untitled', 'Harbour Books', 'index.html'),
  },
  {
    name: 'replace-address',
    prompt: 'Replace old.example.com with new.example.com in all the files in docs.',
    files: {'docs/a.md': 'See https://old.example.com/a\n', 'docs/b.md': 'Mail us at old.example.com today.\n'},
    check: `${holds('docs/a.md', 'See https://new.example.com/a\\n')}; ${holds('docs/b.md', 'Mail us at new.example.com today.\\n')}`,
    solution: replace('old.example', 'new.example', 'docs/*'),
  },
  {
    name: 'write-script',
    prompt: 'Write a shell script hello.sh that prints Good morning.',
    files: {},
    check: 'bash hello.sh | grep -qi "^good morning"',
    solution: "echo 'echo Good morning' > hello.sh",
  },
  {
    name: 'rename-file',
    prompt: 'Rename draft.md to final.md.',
    files: {'draft.md': 'The last word.\n'},
    check: `test ! -e draft.md; ${holds('final.md', 'The last word.\\n')}`,
    solution: 'mv draft.md final.md',
  },
  {
    name: 'copy-file',
    prompt: 'Make a backup copy of data.json called data.json.bak.',
    files: {'data.json': '{"rows": [1, 2, 3]}\n'},
    check: 'grep -q rows data.json; cmp data.json data.json.bak',
    solution: 'cp data.json data.json.bak',
  },
  {
    name: 'new-branch',
    prompt: 'Create a git branch called login-form and switch to it.',
    files: {'a.txt': 'one\n'},
    setUp: REPOSITORY,
    check: 'test "$(git branch --show-current)" = login-form',
    solution: 'git checkout -qb login-form',
  },
  {
    name: 'pack-folder',
    prompt: 'Pack the photos folder into photos.tar.gz.',
    files: {'photos/one.jpg': '1\n', 'photos/two.jpg': '2\n'},
    check: 'test "$(tar -tzf photos.tar.gz | grep -c jpg)" = 2; test -e photos/one.jpg',
    solution: 'tar -czf photos.tar.gz photos',
  },
  {
    name: 'join-files',
    prompt: 'Combine part1.txt and part2.txt, in that order, into book.txt.',
    files: {'part1.txt': 'It began to rain.\n', 'part2.txt': 'Then it stopped.\n'},
    check: 'test "$(xargs < book.txt)" = "It began to rain. Then it stopped."',
    solution: 'cat part1.txt part2.txt > book.txt',
  },
];
