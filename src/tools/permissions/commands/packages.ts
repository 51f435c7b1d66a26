import {literal} from '../shell/argument.ts';
import {parseOptions} from './options.ts';
import {type Classifier, INSTALLS_GLOBALLY, PUBLISHES, READS, RUNS, type Table, writing} from './outcome.ts';
import {PACKAGE_FLAGS, packageRun} from './runners.ts';
import {subcommands} from './subcommands.ts';
import {packageRunner} from './wrappers.ts';

const pipInstall: Classifier = (args) => {
  const options = parseOptions(args, '-t -r -e -c -i --target --prefix --root');
  if (options.has('--user --system --break-system-packages')) return INSTALLS_GLOBALLY;
  return writing(options.values('-t --target --prefix --root'));
};

const nodePackageCommand = subcommands(
  [
    ['publish --dry-run', RUNS],
    ['publish|unpublish|deprecate, npm publish, owner|dist-tag|access add|rm|set|grant|revoke', PUBLISHES],
    ['exec|x|dlx', packageRunner],
    ['ls|list|view|info|outdated|why|explain|root|prefix, config get|list', READS],
    ['run|run-script|test|start', RUNS],
    [
      'global add|remove|upgrade, install|i|add|uninstall|remove|rm|un|update|up|upgrade|link -g|--global|--location',
      INSTALLS_GLOBALLY,
    ],
  ],
  {valued: PACKAGE_FLAGS},
);

const nodePackageManager =
  (isNpm: boolean): Classifier =>
  (args, input) => {
    const outcome = nodePackageCommand(args, input);
    return outcome.level !== 'ordinary' || outcome.commands ? outcome : {...outcome, opens: packageRun(isNpm, args)};
  };

export const PACKAGE_MANAGERS: Table = {
  npm: nodePackageManager(true),
  'pnpm yarn bun': nodePackageManager(false),
  pip: subcommands([
    ['install|uninstall', pipInstall],
    ['list|show|freeze|check', READS],
  ]),
  'uv poetry pipenv pdm hatch rye': subcommands(
    [
      ['publish', PUBLISHES],
      ['run', packageRunner],
      ['pip install|uninstall', pipInstall],
      ['tool install|uninstall, self update', INSTALLS_GLOBALLY],
    ],
    {valued: '--directory --project'},
  ),
  pipx: subcommands([
    ['run', packageRunner],
    ['install|uninstall|upgrade|uninstall-all', INSTALLS_GLOBALLY],
  ]),
  'twine flit': subcommands([['upload|publish', PUBLISHES]]),
  cargo: subcommands([
    ['publish --dry-run', RUNS],
    ['publish|yank|owner', PUBLISHES],
    ['install|uninstall', INSTALLS_GLOBALLY],
  ]),
  go: subcommands([['version', READS]]),
  gem: subcommands([
    ['push|yank', PUBLISHES],
    ['install|uninstall|update', INSTALLS_GLOBALLY],
  ]),
  bundle: subcommands([['exec', packageRunner]]),
  'mvn mvnw gradle gradlew': subcommands([['deploy|publish, * deploy|publish', PUBLISHES]]),
  'dotnet nuget': subcommands([
    ['push, nuget push|delete', PUBLISHES],
    ['ef', (args) => ({...RUNS, commands: [[literal('dotnet-ef'), ...args]]})],
  ]),
  'lerna changeset vsce': subcommands([['publish', PUBLISHES]]),
  'apt apt-get aptitude dnf yum zypper apk brew port snap flatpak': subcommands(
    [
      ['list|search|show|info|policy|outdated|deps', READS],
      ['--prefix|--cellar, doctor|config|leaves, services list', RUNS],
    ],
    {valued: '-o -t', otherwise: INSTALLS_GLOBALLY},
  ),
  'dpkg rpm pacman': (args) =>
    /^(-[lLsq]|-q\w+|-Q\w*|-S[si]|--(list|status|print-\S+))$/.test(args[0]?.text ?? '') ? RUNS : INSTALLS_GLOBALLY,
};
