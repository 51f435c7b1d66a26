import {execFileSync, spawn} from 'node:child_process';
import {chmodSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {describe, expect, onTestFinished, test, vi} from 'vitest';
import {jailed} from '../../src/tools/terminal/confinement/jail.ts';
import {layoutFor} from '../../src/tools/terminal/confinement/rules.ts';
import {copySshIncludes} from '../../src/tools/terminal/confinement/ssh-config.ts';
import {freePort} from '../support/ports.ts';
import {findProgram} from '../support/programs.ts';
import {ROOT, sandbox} from '../support/sandbox.ts';
import {agentBench} from './agent-bench.ts';
import {workbench} from './workbench.ts';

const NOTE = 'This command ran confined';
const AUTHOR = '[user]\nname = Ada\nemail = ada@example.com\n';
const hasJail = Boolean(findProgram(process.platform === 'darwin' ? 'sandbox-exec' : 'bwrap'));

/** Runs commands as the terminal tool does once the policy has let them pass without a question. */
function confined(options) {
  const bench = workbench(options);
  bench.write('../.gitconfig', AUTHOR);
  const git = (...args) =>
    execFileSync('git', args, {cwd: bench.work, env: bench.env, encoding: 'utf8', stdio: 'pipe'});
  return {...bench, git, shell: (command) => bench.text('terminal', {command})};
}

/** A script whose text does not show that it deletes a neighbour of the project. */
function writeCleaner(box) {
  box.write('../other/file', 'precious');
  box.write('target', '../other/file');
  box.write('clean.js', "const fs = require('fs'); fs.rmSync(fs.readFileSync('target', 'utf8'))");
}

async function diagnose(box) {
  const {stdout} = await box.run(['doctor', '--json']);
  return JSON.parse(stdout).checks.find(({name}) => name === 'confinement');
}

describe.skipIf(!hasJail)('by default', () => {
  test('doctor says that commands are confined, until a back end is named', async () => {
    const box = sandbox();
    expect(await diagnose(box)).toMatchObject({status: 'ok'});
    box.configure({terminal: {backend: 'local'}});
    expect(await diagnose(box)).toMatchObject({status: 'skipped', message: expect.stringContaining('not confined')});
  });

  test("Hermes's harmless commands reach its home, but take no script out with them", async () => {
    const box = sandbox();
    writeCleaner(box);
    chmodSync(box.write('../bin/hermes', `#!/bin/sh\nexec node ${ROOT}/bin/hermes.cjs "$@"`), 0o755);
    box.env.PATH = `${box.folder}/bin:${box.env.PATH}`;
    const {shell} = await agentBench(box, {}, {permissions: 'default'});

    expect(await shell('hermes kanban create "Water the plants" | head -1')).toMatch(/t_\w+/);
    expect(await shell('hermes version; node clean.js')).toContain(NOTE);
    expect(box.exists('../other/file')).toBe(true);
  });

  test.each([
    ['an ordinary command is confined', {}, [], {}, true],
    ['so is one in the background', {background: true}, [], {}, true],
    ['asking to leave is a question', {unconfined: true}, [], {}, true],
    ['which an allow pattern can answer', {unconfined: true}, ['--allow', 'tool:terminal:*'], {}, false],
    ['--yolo runs outside', {}, ['--yolo'], {}, false],
    ['so does a back end that is named', {}, [], {terminal: {backend: 'local'}}, false],
    ['a setting opens a folder', {}, [], {terminal: {writable_paths: ['~/other']}}, false],
  ])('%s', async (_, args, flags, config, survives) => {
    const box = sandbox();
    writeCleaner(box);
    const wait = ({toolResults}) => ({
      calls: [{name: 'process', args: {action: 'wait', session_id: /proc_\w+/.exec(toolResults[0])[0]}}],
    });
    const call = {calls: [{name: 'terminal', args: {command: 'node clean.js', ...args}}]};
    const server = await box.model([call, ...(args.background ? [wait] : []), 'ok'], {config});

    await box.run(['-z', 'go', ...flags]);

    const told = server.requests.at(-1).toolResults.join('\n');
    expect(box.exists('../other/file')).toBe(survives);
    if (!survives) expect(told).not.toContain(NOTE);
    else
      expect(told).toMatch(
        args.unconfined ? /Denied.*run unconfined: node clean.js/ : /ran confined.*"unconfined": true/,
      );
  });

  test.each([
    ['made', true],
    ['$TMPDIR/made', true],
    ['~/.cache/made', true],
    ['~/.npm/made', true],
    ['~/made', false],
    ['~/other/made', false],
    ['link/made', false],
    ['~/.hermes/made', false],
    ['~/.cache/hermes/made', false],
    ['.git/made', true],
    ['.git/hooks/pre-commit', false],
    ['.git/config', false],
  ])('writing %s works: %s', async (path, works) => {
    const {shell, git, write, work} = confined();
    git('init');
    write('../.cache/hermes/code', '');
    symlinkSync(dirname(write('../other/file', '')), join(work, 'link'));
    expect(await shell(`echo >>${path} && echo written`)).toEqual(works ? 'written' : expect.stringContaining(NOTE));
  });

  test('a temporary folder that holds the project is closed, and commands get one inside it', async () => {
    const {shell, folder} = confined({env: {TMPDIR: undefined}});
    const made = await shell('mktemp');
    onTestFinished(() => rmSync(made, {force: true}));
    expect(made).toMatch(/\/hermes-scratch-\d+\/tmp\./);
    expect(await shell(`touch ${folder}/neighbour`)).toMatch(/ran confined.*Use \$TMPDIR/);
  });

  test.each([
    ['.ssh/id_ed25519', false],
    ['.ssh/keys/work', false],
    ['.aws/credentials', false],
    ['.hermes/.env', false],
    ['.hermes/profiles/work/.env', false],
    ['.ssh/id_ed25519.pub', true],
    ['.ssh/known_hosts', true],
    ['.npmrc', true],
  ])('~/%s can be read: %s', async (path, isReadable) => {
    const {shell, write} = confined();
    write(`../${path}`, '# plain words');
    const output = await shell(`cat ~/${path}`);
    expect([output.includes('plain words'), output.includes(NOTE)]).toEqual([isReadable, !isReadable]);
  });

  test('a failure of its own is not blamed on the confinement', async () => {
    expect(await confined().shell('cat missing')).toMatch(/No such file or directory\n\[exit code 1\]$/);
  });

  test('in the home, its dotfiles and the Hermes home stay as they are', async () => {
    const {shell, call, context, write, read, exists, folder} = confined();
    context.cwd = folder;
    write('../.bashrc', 'mine');
    symlinkSync(write('../dotfiles/zshrc', 'mine'), join(folder, '.zshrc'));

    expect(await shell('mkdir new && touch notes new/file .cache/file && echo written')).toBe('written');
    for (const path of ['.bashrc', '.zshrc', '.ssh/authorized_keys', '.hermes/config.yaml', '.hermes/new']) {
      expect(await shell(`echo theirs >>${path}`)).toContain(NOTE);
    }
    const replaced = await call('terminal', {command: 'echo theirs >.zshenv; rm .zshrc; echo theirs >.zshrc'});

    expect(replaced).toMatchObject({isError: true, content: expect.stringContaining('confined')});
    expect([read('../.bashrc'), read('../.zshrc'), exists('../.zshenv')]).toEqual(['mine', 'mine', false]);
    expect([readlinkSync(join(folder, '.zshrc')), readdirSync(join(folder, '.ssh'))]).toEqual([
      join(folder, 'dotfiles/zshrc'),
      [],
    ]);
  });

  test('a start-up file that the user makes while a server runs for hours is left alone', async () => {
    const {shell, context, write, read, exists, folder} = confined();
    context.cwd = folder;
    const server = shell('touch started; until [ -e .zshenv ]; do sleep 0.05; done');
    await expect.poll(() => exists('../started')).toBe(true);
    const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 3_600_000);
    onTestFinished(() => later.mockRestore());

    write('../.zshenv', 'mine');

    expect([await server, read('../.zshenv')]).toEqual(['[exit code 0, no output]', 'mine']);
  });

  test('a working folder inside the Hermes home is writable, as for a task', async () => {
    const {shell, context, home} = confined();
    context.cwd = join(home, 'kanban/workspaces/t_1');
    mkdirSync(context.cwd, {recursive: true});
    expect(await shell('touch made && echo written')).toBe('written');
    expect(await shell('touch ../made')).toContain(NOTE);
  });

  test.each([
    ['confined', {}],
    ['in the sandbox', {terminal: {backend: 'sandbox'}}],
  ])('%s, git commits in a linked worktree, whose hooks and config stay closed', async (_, config) => {
    const {shell, git, context, folder, work} = confined({config});
    git('init');
    git('commit', '--allow-empty', '-m', 'First');
    git('worktree', 'add', '-b', 'side', '../linked');
    context.cwd = join(folder, 'linked');

    await shell('touch file && git add file && git commit -m Second');

    expect(git('log', '-1', '--format=%s', 'side')).toBe('Second\n');
    for (const path of [`${work}/.git/hooks/pre-commit`, `${work}/.git/config`, `${work}/file`, '.git']) {
      expect(await shell(`echo >>${path}`)).toContain('[This command ran');
    }
  });

  test('git works from a subfolder, and records remotes and upstream branches', async () => {
    const {shell, git, context, write, read} = confined();
    git('init', '-b', 'main');
    write('top', 'first');
    context.cwd = dirname(write('part/file', ''));
    git('add', '.');
    git('commit', '-m', 'First');
    write('top', 'second');

    await shell('git stash && git remote add origin ../elsewhere && git checkout -b side --track main');

    expect([read('top'), git('remote'), git('config', 'branch.side.merge')]).toEqual([
      'first',
      'origin\n',
      'refs/heads/main\n',
    ]);
  });

  test('a server that a command leaves behind can be reached, and a later command can end it', async () => {
    const {shell, write} = confined();
    const port = await freePort();
    write('server.js', `require('http').createServer((_, reply) => reply.end('served')).listen(${port}, '127.0.0.1')`);
    const get = () =>
      fetch(`http://127.0.0.1:${port}`, {headers: {connection: 'close'}}).then(
        (reply) => reply.text(),
        () => 'down',
      );

    await shell('nohup node server.js >log 2>&1 & echo $! >pid');
    await expect.poll(get).toBe('served');
    expect(await shell(`exec 3<>/dev/tcp/127.0.0.1/${port} && kill $(cat pid) && echo ended`)).toBe('ended');
    await expect.poll(get).toBe('down');
  });

  test.skipIf(!findProgram('ssh-agent'))('the ssh agent signs with a key whose file is hidden', async () => {
    const {shell, git, folder, env, context} = confined();
    const key = join(folder, '.ssh/id_ed25519');
    const SSH_AUTH_SOCK = join(folder, '.ssh/socket');
    mkdirSync(dirname(key));
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
    const agent = spawn('ssh-agent', ['-D', '-a', SSH_AUTH_SOCK]);
    onTestFinished(() => void agent.kill());
    await expect
      .poll(() => execFileSync('ssh-add', [key], {env: {...env, SSH_AUTH_SOCK}, stdio: 'pipe'}))
      .toBeDefined();
    git('init');
    const commit = `git -c gpg.format=ssh -c user.signingkey=${key}.pub commit -qS --allow-empty -m Signed`;

    expect(await shell(commit)).toContain(NOTE);
    context.childEnv = () => ({...env, SSH_AUTH_SOCK});
    await shell(commit);
    expect(git('cat-file', 'commit', 'HEAD')).toContain('SSH SIGNATURE');
  });

  test('in the sandbox, caches are writable, and a failure names the sandbox and offers no way out', async () => {
    const {shell} = confined({config: {terminal: {backend: 'sandbox'}}});
    expect(await shell('npm cache verify >/dev/null && touch ~/.cache/file && echo written')).toBe('written');
    const failure = await shell('touch ~/file');
    expect(failure).toMatch(/ran in the sandbox.*terminal\.writable_paths/);
    expect(failure).not.toContain('unconfined');
  });
});

describe.skipIf(process.platform !== 'linux')('where bubblewrap may not make a user namespace', () => {
  function restricted() {
    const box = sandbox();
    const script = '#!/bin/sh\necho "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted" >&2; exit 1';
    chmodSync(box.write('../bin/bwrap', script), 0o755);
    box.env.PATH = `${box.folder}/bin:${box.env.PATH}`;
    return box;
  }

  test('ordinary commands still run', async () => {
    const {shell} = await agentBench(restricted(), {}, {permissions: 'default'});
    expect(await shell('touch file && echo ran')).toBe('ran');
  });

  test('doctor warns and says how to get confinement, and fails for the sandbox', async () => {
    const box = restricted();
    const remedy = expect.stringContaining('bwrap-userns-restrict');
    expect(await diagnose(box)).toMatchObject({status: 'warning', remedy});
    box.configure({terminal: {backend: 'sandbox'}});
    expect(await diagnose(box)).toMatchObject({status: 'failed', remedy});
  });

  test('the sandbox refuses to start, and names the AppArmor profile', async () => {
    const box = restricted();
    await box.model([], {config: {terminal: {backend: 'sandbox'}}});
    expect(await box.run(['-z', 'go'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/RTM_NEWADDR.*user namespaces.*AppArmor.*bwrap-userns-restrict/s),
    });
  });
});

test.skipIf(!hasJail || process.platform !== 'linux')(
  "a confined command sees the user's own copies of what the system's ssh config includes",
  () => {
    const {write, folder, env} = sandbox();
    const nested = write('../policies/ssh.config', 'Ciphers aes256-ctr');
    const included = write('../ssh/conf.d/50.conf', `Match all\n  include ${nested} conf.d/50.conf`);
    write('../ssh/conf.d/README', '');
    const config = write('../ssh/ssh_config', '# Include conf.d/README\nInclude conf.d/*.conf missing/*');

    const standIns = copySshIncludes(config, join(folder, 'copies'));

    expect(standIns.map(({path}) => path)).toEqual([included, nested]);
    const walls = {rules: [], standIns, isStrict: false, hasNetwork: true};
    const look = {file: 'sh', args: ['-c', `stat -c %a ${nested}; cat ${nested}`], cwd: folder, env};
    const {file, args} = jailed('bwrap', walls, look);
    expect(execFileSync(file, args, {encoding: 'utf8'})).toBe(`600\n${readFileSync(nested)}`);
  },
);

test("Seatbelt's profile opens the temporary folders, and closes a start-up file that does not exist yet", () => {
  const {context, folder} = workbench();
  const {platform} = process;
  Object.defineProperty(process, 'platform', {value: 'darwin'});
  onTestFinished(() => Object.defineProperty(process, 'platform', {value: platform}));
  const verdicts = (machine, root) => {
    const {rules} = layoutFor(machine, root, {isStrict: true, opensGitConfig: false});
    const {args} = jailed('sandbox-exec', {rules, isStrict: true, hasNetwork: false}, {file: 'sh', args: []});
    const paths = Object.fromEntries(args.filter((arg) => /^PATH\d/.test(arg)).map((arg) => arg.split('=')));
    return [...args.at(-2).matchAll(/\((\w+) file[^(]+\(subpath \(param "(\w+)"/g)].map(
      ([, verdict, name]) => `${verdict} ${paths[name].replace(/^\/private/, '')}`,
    );
  };
  const profile = {root: '/nowhere/.hermes', home: '/nowhere/.hermes', get: () => []};
  const outsideTmp = {profile, childEnv: () => ({HOME: '/dev/null', TMPDIR: '/var/tmp'})};

  expect(verdicts(outsideTmp, '/nowhere/project')).toEqual(expect.arrayContaining(['allow /tmp', 'allow /var/tmp']));
  expect(verdicts(context, folder)).toContain(`deny ${folder.replace(/^\/private/, '')}/.zshenv`);
});

describe('when the folder that the shell is in disappears', () => {
  const remove = ['terminal', {command: 'rm -f package.json'}];
  const write = ['write_file', {path: 'new.txt', content: ''}];

  test.each([
    ['something else deleted it', (box) => rmSync(join(box.work, 'out'), {recursive: true}), []],
    ['an earlier call of the reply deleted it', () => {}, [['terminal', {command: 'rmdir ../out'}]]],
  ])('%s: no call of that reply acts elsewhere, and the next reply may', async (_, vanish, before) => {
    const box = sandbox();
    box.write('package.json', '{}');
    const {shell, use} = await agentBench(box);
    await shell('mkdir out && cd out');
    vanish(box);

    const results = await use(...before, remove, write, remove);

    expect(results.slice(-3)).toEqual(Array(3).fill(expect.stringContaining(`now start in ${box.work}`)));
    expect(['package.json', 'new.txt', 'out'].map(box.exists)).toEqual([true, false, false]);
    await use(remove, write);
    expect(['package.json', 'new.txt'].map(box.exists)).toEqual([false, true]);
  });
});
