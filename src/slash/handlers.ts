import {background, stop} from './background.ts';
import {conversationHandlers} from './conversation.ts';
import {infoHandlers} from './info.ts';
import {modeHandlers} from './modes.ts';
import {personality} from './personality.ts';
import {sessionHandlers} from './sessions.ts';
import {setupHandlers} from './setup.ts';

export const handlers = {
  ...sessionHandlers,
  ...conversationHandlers,
  ...modeHandlers,
  ...setupHandlers,
  ...infoHandlers,
  background,
  stop,
  personality,
};
