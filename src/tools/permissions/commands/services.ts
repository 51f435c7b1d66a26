import {basename} from 'node:path';
import {textsOf} from '../shell/argument.ts';
import {DATABASES} from './databases.ts';
import {FRAMEWORKS} from './frameworks.ts';
import {parseOptions} from './options.ts';
import {
  CHANGES_REMOTE,
  type Classifier,
  CONTROLS_SERVICES,
  DESTROYS_DATA,
  dangerous,
  housekeeping,
  PUBLISHES,
  READS,
  RUNS,
  type Table,
} from './outcome.ts';
import {subcommands} from './subcommands.ts';

const DATABASE_CLIENTS = Object.keys({...DATABASES, ...FRAMEWORKS}).flatMap((names) => names.split(' '));

const forgeApi: Classifier = (args) => {
  const options = parseOptions(args, '-X -f -F -H -q --method --field --raw-field --input --header --jq');
  const [method] = textsOf(options.values('-X --method'));
  const isQuery = options.operands[0]?.text === 'graphql' && !/\bmutation\b|=@|--input/.test(textsOf(args).join(' '));
  const hasBody = options.has('-f -F --field --raw-field --input');
  return isQuery || (method ? method.toUpperCase() === 'GET' : !hasBody) ? RUNS : CHANGES_REMOTE;
};

const CLOUD_LOOKUP = /^(ls|list|get|describe|show|read|logs?|tail|info|version|help|wait|head|query|scan|filter)(-|$)/;
const CLOUD_CHANGE = /^(create|delete|remove|rm|rb|mb|put|update|set|deploy|cp|mv|sync|start|stop|terminate|run)(-|$)/;

/** These have thousands of subcommands, named by verbs: the first verb decides. */
const cloud: Classifier = (args) => {
  const words = textsOf(parseOptions(args, '--profile --region --project --output --query').operands);
  const verb = words.find((word, at) => CLOUD_LOOKUP.test(word) || (at > 0 && CLOUD_CHANGE.test(word)));
  return verb && CLOUD_LOOKUP.test(verb) ? RUNS : CHANGES_REMOTE;
};

/** The files in a container are not this machine's, but its database may well be the real one. */
const inContainer: Classifier = (args) => {
  // A service is often named after its program, so each such word may be where the command starts.
  const starts = args.flatMap(({text}, at) => (DATABASE_CLIENTS.includes(basename(text)) ? at : []));
  return {...RUNS, commands: starts.map((at) => args.slice(at))};
};

const CONTAINER_FLAGS = '-f -p -H -c --file --project-name --profile --env-file --context --host';

export const SERVICES: Table = {
  'gh glab': subcommands(
    [
      ['api', forgeApi],
      ['status|search, * list|view|status|diff|checks', READS],
      ['help|version|browse, * checkout|clone|download|watch, --help', RUNS],
    ],
    {valued: '-R --repo', otherwise: CHANGES_REMOTE},
  ),
  'docker podman nerdctl': subcommands(
    [
      ['push, image|compose|manifest push, build|buildx --push', PUBLISHES],
      ['* prune, volume rm|remove, compose down -v|--volumes', DESTROYS_DATA],
      ['rm|rmi, container|image|network rm|remove', housekeeping(DESTROYS_DATA.reason)],
      ['stop|kill|restart, container stop|kill|restart', housekeeping(CONTROLS_SERVICES.reason)],
      ['run|create --privileged', dangerous('runs a privileged container')],
      ['exec, compose exec|run', inContainer],
      ['ps|images|logs|inspect|version|info, container|image|volume|network|compose ls|ps|logs|inspect', READS],
    ],
    {valued: CONTAINER_FLAGS},
  ),
  'docker-compose': subcommands(
    [
      ['push', PUBLISHES],
      ['exec|run', inContainer],
      ['down -v|--volumes', DESTROYS_DATA],
    ],
    {valued: CONTAINER_FLAGS},
  ),
  'kubectl oc': subcommands(
    [
      ['get|describe|logs|top|explain|version|api-resources, config view|current-context|get-contexts', READS],
      ['diff|kustomize|wait|port-forward|cluster-info, rollout status|history, auth can-i, --dry-run', RUNS],
    ],
    {valued: '-n --namespace --context --kubeconfig', otherwise: CHANGES_REMOTE},
  ),
  helm: subcommands([['install|upgrade|uninstall|delete|rollback|push', CHANGES_REMOTE]], {
    valued: '-n --namespace --kube-context',
  }),
  'terraform tofu terragrunt pulumi cdk serverless sam': subcommands([
    ['apply|destroy|import|up|deploy|remove|delete, state rm|mv|push', CHANGES_REMOTE],
  ]),
  'netlify firebase wrangler fly flyctl railway': subcommands([
    ['deploy|publish|up|destroy|delete, * deploy|destroy', CHANGES_REMOTE],
  ]),
  vercel: subcommands([['dev|build|ls|list|logs|inspect|pull|whoami', RUNS]], {otherwise: CHANGES_REMOTE}),
  'ansible ansible-playbook': subcommands([['--check|--syntax-check|--list-hosts', RUNS]], {otherwise: CHANGES_REMOTE}),
  rclone: subcommands([['ls|lsd|lsl|lsf|size|cat|listremotes', RUNS]], {otherwise: CHANGES_REMOTE}),
  'aws gcloud gsutil az doctl': cloud,
};
