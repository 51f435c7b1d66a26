import {type RegisterHook, UsageError} from 'hermes/kit';
import {lazy} from 'hermes/shared';
import type {Action, BrowserArgs} from './actions.ts';
import {browserSettings} from './settings.ts';

const text = {type: 'string'};
const ref = {type: 'string', description: 'From the snapshot, such as e5'};

const TOOLS: Record<Action, [description: string, required: object, optional?: object]> = {
  navigate: ['Open a page in a browser, and get a snapshot with refs for browser_click and browser_type.', {url: text}],
  snapshot: ['Get the accessibility tree of the page, with refs.', {}, {offset: {type: 'integer'}}],
  click: ['Click an element.', {ref}],
  type: ["Replace a field's text, or pick an option of a list.", {ref, text}],
  press: ['Press a key, such as Enter or Control+A.', {key: text}],
  confirm: ['Repeat your last action, and answer OK to the dialog that it raised.', {}, {text}],
  scroll: ['Scroll the page.', {direction: {type: 'string', enum: ['up', 'down']}}],
  back: ['Go back.', {}],
  screenshot: ['See the page as an image.', {}],
  console: ["Read the page's console, or evaluate JavaScript in it.", {}, {expression: text, clear: {type: 'boolean'}}],
};

const DEFAULT_CDP_URL = 'http://127.0.0.1:9222';

const register: RegisterHook = ({api}) => {
  api.registerSettings(browserSettings);
  const browsers = lazy(async () => new (await import('./browsers.ts')).Browsers(api));
  api.on('on_session_end', async ({session}) => (await browsers.peek())?.closeTab(session.session_id));
  api.on('doctor', ({add}) => {
    if (!api.profile.get(browserSettings.cdpUrl))
      add({name: 'browser', run: async () => (await import('./launch.ts')).diagnose(api)});
  });
  api.onClose(async () => (await browsers.peek())?.disconnect());

  for (const action of Object.keys(TOOLS) as Action[]) {
    const [description, required, optional] = TOOLS[action];
    api.registerTool({
      name: `browser_${action}`,
      description,
      parameters: {type: 'object', properties: {...required, ...optional}, required: Object.keys(required)},
      deferred: true,
      refusesSecrets: true,
      runsAlone: () => true,
      effects: async (args: BrowserArgs) => (await import('./actions.ts')).effectsOf(await browsers(), action, args),
      summarize: (args) => Object.values(args).join(' '),
      run: async (args: BrowserArgs, context) =>
        (await import('./actions.ts')).act(await browsers(), action, args, context),
    });
  }

  api.registerSlashCommand({
    name: 'browser',
    description: 'Let the agent work in your own running Chrome, or stop that',
    category: 'Tools & Skills',
    argsHint: '[connect [url] | disconnect | status]',
    subcommands: ['connect', 'disconnect', 'status'],
    surfaces: ['cli'],
    async run(args, {session, signal}) {
      const [verb, url] = args.split(/\s+/);
      const current = await browsers();
      if (verb === 'connect')
        await current.connect(url ?? (api.profile.get(browserSettings.cdpUrl) || DEFAULT_CDP_URL), session, signal);
      else if (verb === 'disconnect') await current.disconnect();
      else if (verb && verb !== 'status')
        throw new UsageError('usage', 'Use /browser with connect [url], disconnect or status.');
      return current.status(session.session_id);
    },
  });
};

export default register;
