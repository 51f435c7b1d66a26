import type {PermissionMode} from 'hermes/kit';

/** What the slash commands of one runtime share with each other and with the terminal, as the service `chat`. */
export interface ChatState {
  /** Running background tasks: each one's session, and the session that started it. */
  background: Map<string, string>;
  /** The mode that /plan or /yolo goes back to, by session. */
  earlierModes: Map<string, PermissionMode>;
}

/** What the event `on_chat_start` hands to plugins as `chat`. */
export interface ChatControls {
  /** The handler runs in place of the key's own meaning, unless it returns false. Keys are named like `ctrl+b`. */
  bindKey(name: string, handler: () => unknown): void;
  /** Types at the caret. */
  insert(text: string): void;
  /** The draft up to the caret. */
  beforeCaret(): string;
  /** Sends a message, after any that are waiting. */
  submit(text: string): void;
  /** Shows a line above the prompt, or removes the one with this id. */
  showLine(id: string, text: string | undefined): void;
  sessionId(): string;
}
