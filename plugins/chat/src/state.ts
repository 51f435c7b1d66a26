import type {PermissionMode} from 'hermes/kit';

/** What the slash commands of one runtime share with each other and with the terminal, as the service `chat`. */
export interface ChatState {
  /** Running background tasks: each one's session, and the session that started it. */
  background: Map<string, string>;
  /** The mode that /plan or /yolo goes back to, by session. */
  earlierModes: Map<string, PermissionMode>;
}

declare module 'hermes/kit' {
  interface PluginServices {
    chat: ChatState;
  }
}
