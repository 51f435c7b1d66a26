import {defineSettings} from 'hermes/shared';

export const browserSettings = defineSettings({
  executable: {
    key: 'browser.executable_path',
    type: 'string',
    description: 'Chrome or Chromium, when it is not in a usual place.',
  },
  cdpUrl: {
    key: 'browser.cdp_url',
    type: 'string',
    env: 'BROWSER_CDP_URL',
    description: 'A running browser to use instead of starting one.',
  },
  headed: {key: 'browser.headed', type: 'boolean', default: false, description: "Show the browser's window."},
  args: {key: 'browser.args', type: 'data', description: 'A list of further command-line arguments for the browser.'},
  timeout: {
    key: 'browser.command_timeout',
    type: 'number',
    min: 0.1,
    default: 30,
    description: 'Seconds for one action.',
  },
});
