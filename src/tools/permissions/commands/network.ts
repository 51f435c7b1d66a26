import {type Argument, DOWNLOADED, literal, textsOf} from '../shell/argument.ts';
import {type Options, parseOptions} from './options.ts';
import {dangerous, type Outcome, RUNS, SENDS, type Table, writing} from './outcome.ts';

const LOOPBACK = /^(https?:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:\d+)?([/?]|$)/i;

const CURL_DATA =
  '-d -F -T --data --data-raw --data-binary --data-ascii --data-urlencode --json --form --form-string --upload-file';
const CURL_OUTPUTS = '-o -D -c --output --output-dir --dump-header --cookie-jar --trace --trace-ascii --stderr';
const CURL_VALUED = `-X -H -A -u -b -e -m -w -x -K -r -C -E --request --header --user-agent --user --cookie --max-time --write-out --url --retry --connect-timeout --proxy --config ${CURL_DATA} ${CURL_OUTPUTS}`;
const WGET_DATA = '--post-data --post-file --body-data --body-file';
const WGET_OUTPUTS = '-O -P -o -a --output-document --directory-prefix --output-file';

const changesState = (methods: Argument[]) => textsOf(methods).some((method) => !/^(GET|HEAD|OPTIONS)$/i.test(method));

/** Trying out the project's own development server is not sending to others. */
function staysLocal(options: Options): boolean {
  const urls = textsOf([...options.operands, ...options.values('--url')]);
  const isRerouted = options.has('-x --proxy --resolve --connect-to --unix-socket');
  return urls.length > 0 && urls.every((url) => LOOPBACK.test(url)) && !isRerouted;
}

const saved = (files: Argument[]) =>
  writing(
    files.filter(({text}) => text !== '-'),
    {text: DOWNLOADED},
  );

function curl(args: Argument[]): Outcome {
  const options = parseOptions(args, CURL_VALUED);
  const uploads = options.has(CURL_DATA) && (!options.has('-G --get') || options.has('-T --upload-file'));
  const sends = uploads || changesState(options.values('-X --request')) || options.has('-K --config -Q --quote');
  const outcome = saved([...options.values(CURL_OUTPUTS), ...(options.has('-O --remote-name') ? [literal('.')] : [])]);
  return sends && !staysLocal(options) ? {...outcome, ...SENDS} : outcome;
}

function wget(args: Argument[]): Outcome {
  const options = parseOptions(args, `--method --header -T -t -U ${WGET_DATA} ${WGET_OUTPUTS}`);
  const sends = options.has(WGET_DATA) || changesState(options.values('--method'));
  const outcome = saved(options.has(WGET_OUTPUTS) ? options.values(WGET_OUTPUTS) : [literal('.')]);
  return sends && !staysLocal(options) ? {...outcome, ...SENDS} : outcome;
}

export const NETWORK: Table = {
  curl,
  wget,
  'http https xh': (args, input) => {
    const words = textsOf(parseOptions(args, '-a -o --auth --output').operands);
    const method = /^[A-Z]+$/.test(words[0] ?? '') ? words.shift() : 'GET';
    const [url = '', ...items] = words;
    const sends =
      changesState([literal(method ?? '')]) || input || items.some((item) => /^[^:=]+(:?=(?!=)|@)/.test(item));
    return sends && !url.startsWith(':') && !LOOPBACK.test(url) ? SENDS : RUNS;
  },
  'ssh mosh autossh sshpass': dangerous('runs commands on another machine'),
  scp: (args) => {
    const target = parseOptions(args, '-P -i -o -F -J -l -c -S').operands.slice(-1);
    return /^[^/]+:/.test(target[0]?.text ?? '') ? SENDS : writing(target);
  },
  'nc ncat netcat': (args) => (parseOptions(args).has('-z') ? RUNS : SENDS),
  'sftp ftp lftp tftp telnet socat ssh-copy-id ngrok cloudflared': SENDS,
  'mail mailx sendmail mutt neomutt msmtp swaks wall': dangerous('sends a message to other people'),
};
