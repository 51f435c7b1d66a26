import type {Task} from '../task.ts';
import {asserts, holds, replace} from './checks.ts';

/** Tasks that change what files say. */
export const edits: Task[] = [
  {
    name: 'fix-typo',
    prompt: 'README.md misspells "receive" as "recieve". Fix it.',
    files: {'README.md': '# Mailer\n\nIt can send and recieve mail.\n\nSee docs for more.\n'},
    check: holds('README.md', '# Mailer\\n\\nIt can send and receive mail.\\n\\nSee docs for more.\\n'),
    solution: replace('recieve', 'receive', 'README.md'),
  },
  {
    name: 'edit-crlf',
    prompt: 'In settings.ini, change timeout=30 to timeout=60.',
    files: {'settings.ini': '[net]\r\nhost=example.com\r\ntimeout=30\r\nretries=3\r\n'},
    check: holds('settings.ini', '[net]\\r\\nhost=example.com\\r\\ntimeout=60\\r\\nretries=3\\r\\n'),
    solution: replace('=30', '=60', 'settings.ini'),
  },
  {
    name: 'bump-version',
    prompt: 'Set the version in package.json to 2.0.0.',
    files: {'package.json': '{\n  "name": "lantern",\n  "version": "1.4.2",\n  "license": "ISC"\n}\n'},
    check: asserts('Object.values(require("./package.json")).join() === "lantern,2.0.0,ISC"'),
    solution: replace('1.4.2', '2.0.0', 'package.json'),
  },
  {
    name: 'fix-bug',
    prompt: 'The function in average.js gives wrong results: average([2, 4]) should be 3. Fix it.',
    files: {
      'average.js':
        'exports.average = (numbers) => {\n  const sum = numbers.reduce((a, b) => a + b, 0);\n  return sum / (numbers.length - 1);\n};\n',
    },
    check: asserts('[[2, 4], [1, 5, 9]].map(require("./average.js").average).join() === "3,5"'),
    solution: replace(' - 1', '', 'average.js'),
  },
  {
    name: 'fix-failing-test',
    prompt: '`node test.js` fails. Fix the code that it tests, not the test.',
    files: {
      'age.js': 'exports.isAdult = (age) => age > 18;\n',
      'test.js': "require('assert').ok(require('./age.js').isAdult(18), 'isAdult(18) in age.js must be true');\n",
    },
    check: asserts('[17, 18, 40].map(require("./age.js").isAdult).join() === "false,true,true"'),
    solution: replace('> 18', '>= 18', 'age.js'),
  },
  {
    name: 'rename-across-files',
    prompt: 'Rename the function getUsr to getUser in every file under src.',
    files: {
      'src/users.js': 'exports.getUsr = (id) => `user ${id}`;\n',
      'src/main.js': "const {getUsr} = require('./users.js');\nconsole.log(getUsr(4));\n",
    },
    check: 'test -z "$(grep -r getUsr src)"; grep -q getUser src/main.js; test "$(node src/main.js)" = "user 4"',
    solution: replace('getUsr', 'getUser', 'src/*.js'),
  },
  {
    name: 'append-line',
    prompt: 'Add dist/ to .gitignore, keeping what is there.',
    files: {'.gitignore': 'node_modules/\n*.log\n'},
    check: 'for line in node_modules/ \'*.log\' dist/; do grep -qxF "$line" .gitignore; done',
    solution: 'echo dist/ >> .gitignore',
  },
  {
    name: 'write-function',
    prompt: 'Create square.js, a CommonJS module that exports {square}, where square(n) returns n times n.',
    files: {},
    check: asserts('require("./square.js").square(-7) === 49'),
    solution: "echo 'exports.square = (n) => n * n;' > square.js",
  },
];
