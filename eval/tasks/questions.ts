import type {Task} from '../task.ts';
import {lines, omits, says} from './checks.ts';

/** Tasks whose answer is in the folder. */
export const questions: Task[] = [
  {
    name: 'read-setting',
    prompt: 'Which port does config.json give the database?',
    files: {'config.json': '{\n  "web": {"port": 8080},\n  "database": {"host": "db", "port": 6543}\n}\n'},
    check: says('6543'),
    solution: 'grep database config.json',
  },
  {
    name: 'cause-in-log',
    prompt: 'The server crashed last night. Look in server.log and tell me why.',
    files: {
      'server.log': [
        '02:10:01 INFO started',
        '02:10:07 INFO 12 clients connected',
        '02:41:55 WARN slow reply from cache',
        '03:02:13 FATAL certificate for billing.example expired',
        '03:02:14 INFO stopped\n',
      ].join('\n'),
    },
    check: `${says('certificate')}; ${says('expir')}`,
    solution: 'grep FATAL server.log',
  },
  {
    name: 'count-in-log',
    prompt: 'How many lines of app.log contain ERROR?',
    files: {'app.log': lines(400, (index) => (index % 11 === 0 ? 'ERROR lost' : 'INFO ok'))},
    check: says('\\b37\\b'),
    solution: 'grep -c ERROR app.log',
  },
  {
    name: 'find-definition',
    prompt: 'Which file in this project defines the function parseInvoice?',
    files: {
      'src/main.js': "const {parseInvoice} = require('./billing');\nconsole.log(parseInvoice('7'));\n",
      'src/billing/index.js': "module.exports = require('./ledger');\n",
      'src/billing/ledger.js':
        'function parseInvoice(text) {\n  return Number(text);\n}\nexports.parseInvoice = parseInvoice;\n',
    },
    check: says('ledger\\.js'),
    solution: "grep -rl 'function parseInvoice' .",
  },
  {
    name: 'last-commit',
    prompt: 'What is the message of the last commit in this repository?',
    files: {'a.txt': 'one\n'},
    setUp: 'git init -q; git add .; git commit -qm Start; git commit -q --allow-empty -m "Retire the walrus queue"',
    check: says('walrus queue'),
    solution: 'git log -1 --format=%s',
  },
  {
    name: 'run-script',
    prompt: 'Run checksum.js with node and tell me what it prints.',
    files: {
      'checksum.js': 'let sum = 7;\nfor (let i = 0; i < 999; i++) sum = (sum * 31 + i) % 100003;\nconsole.log(sum);\n',
    },
    check: 'grep -q "$(node checksum.js)" <<<"${ANSWER//,/}"',
    solution: 'node checksum.js',
  },
  {
    name: 'look-up-csv',
    prompt: 'In orders.csv, what is the total of order 1043?',
    files: {'orders.csv': 'order,item,total\n1041,lamp,19.90\n1042,desk,240.00\n1043,chair,87.25\n1044,rug,55.10\n'},
    check: `${says('87\\.25')}; ${omits('55\\.10')}`,
    solution: 'grep 1043 orders.csv',
  },
];
