// Preloaded into Hermes. A step is the moment before or after a change to a file, a database or stdout.
// With KILL_AT=N the process kills itself at step N; without, it writes the number of its steps to stderr.
const fs = require('node:fs');

const CHANGES = [
  'mkdirSync',
  'writeFileSync',
  'fsyncSync',
  'renameSync',
  'rmSync',
  'rmdirSync',
  'write',
  'symlinkSync',
];
const killAt = Number(process.env.KILL_AT);
let steps = 0;

function step() {
  if (++steps === killAt) process.kill(process.pid, 'SIGKILL');
}

function watch(owner, name, isChange = () => true) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (!isChange(this, ...args)) return original.apply(this, args);
    step();
    const result = original.apply(this, args);
    step();
    return result;
  };
}

// The code cache is saved at exit, and is none of the user's data.
process.once('exit', () => {
  if (!killAt) fs.writeSync(2, `${steps} steps`);
  steps = Number.NaN;
});

for (const name of CHANGES) watch(fs, name);
watch(process.stdout, 'write');

const {dlopen} = process;
process.dlopen = (module, ...args) => {
  dlopen(module, ...args);
  const {Database, Statement} = module.exports;
  if (!Statement) return;
  for (const name of ['exec', 'close']) watch(Database.prototype, name);
  for (const name of ['run', 'all']) watch(Statement.prototype, name, (statement) => !statement.readonly);
};
