import {defineSettings} from 'hermes/shared';

export const slackSettings = defineSettings({
  token: {
    key: 'slack.bot_token',
    type: 'string',
    env: 'SLACK_BOT_TOKEN',
    description: "The Slack app's bot token, which starts with xoxb-.",
  },
  // No variable overrides this, so that a project's .env cannot send the token elsewhere.
  apiUrl: {
    key: 'slack.api_url',
    type: 'string',
    default: 'https://slack.com/api/',
    description: "The address of Slack's Web API.",
  },
});
