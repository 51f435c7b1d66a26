import type {AgentContext, ContentBlock, McpServer, SessionUpdate, StopReason} from '@agentclientprotocol/sdk/unstable';
import {HermesError, type PermissionMode, type PluginApi, type RuntimeEvent} from 'hermes/kit';
import type {OwnSessions} from '../own-sessions.ts';
import {chunk, noticeText, type Prompt, promptOf, replayOf} from './content.ts';
import {mcpEntries} from './mcp.ts';
import {permissionRequestOf, type Question} from './questions.ts';
import {ToolCalls} from './tool-calls.ts';

/** An editor has buttons for these, and would not know that its thread had become another session. */
const EDITOR_COMMANDS = ['new', 'branch', 'resume'];
const STOP_REASONS: Record<string, StopReason> = {
  interrupted: 'cancelled',
  max_turns: 'max_turn_requests',
  // The editor has shown the question that went unanswered.
  denied: 'end_turn',
};

/** One conversation in the editor. */
export class Thread {
  /** The session behind it. It differs from the editor's id once a slash command has moved on to another. */
  sessionId: string;
  readonly #id: string;
  readonly #client: AgentContext;
  readonly #api: PluginApi;
  readonly #sessions: OwnSessions;
  readonly #tools: ToolCalls;
  readonly #questions = new Map<string, AbortController>();
  #mode: PermissionMode | undefined;
  #cancellations = 0;
  #mcpServers: McpServer[] = [];

  constructor(id: string, client: AgentContext, api: PluginApi, sessions: OwnSessions) {
    this.sessionId = id;
    this.#id = id;
    this.#client = client;
    this.#api = api;
    this.#sessions = sessions;
    this.#tools = new ToolCalls(() => api.session(this.sessionId)?.cwd ?? '/');
    this.#mode = api.session(id)?.permissions;
  }

  /** Waits a turn, since an editor drops updates about a session whose id it has not been told. */
  greet(mcpServers: McpServer[]): void {
    this.#mcpServers = mcpServers;
    setImmediate(() => {
      // This fails only when the session has closed meanwhile.
      this.#listCommands().catch(() => {});
    });
  }

  async replay(): Promise<void> {
    const {messages, prompts} = await this.#api.runtime.request('session.history', {session_id: this.sessionId});
    for (const update of replayOf({messages, prompts}, this.#tools)) await this.#update(update);
  }

  async prompt(blocks: ContentBlock[], signal: AbortSignal): Promise<StopReason> {
    const cancellations = this.#cancellations;
    signal.addEventListener('abort', () => void this.cancel());
    const typed = promptOf(blocks);
    const prompt = typed.text.startsWith('/') ? await this.#runCommand(typed) : typed;
    await this.#lendMcpServers();
    if (this.#cancellations > cancellations) return 'cancelled';
    if (!prompt) return 'end_turn';

    const {
      error,
      code = '',
      suggestion,
    } = await this.#api.runtime.request('prompt.submit', {
      session_id: this.sessionId,
      ...prompt,
    });
    const reason = error === null ? 'end_turn' : STOP_REASONS[code];
    if (reason) return reason;
    throw new HermesError(code, error ?? code, {suggestion: suggestion ?? undefined});
  }

  async cancel(): Promise<void> {
    this.#cancellations++;
    // A session that has closed has nothing left to stop.
    await this.#api.runtime.request('session.interrupt', {session_id: this.sessionId}).catch(() => {});
  }

  /** Of a child session, only the tool calls show. */
  hear(event: RuntimeEvent): void {
    if (event.type === 'tool.start') this.#update(this.#tools.started(event));
    else if (event.type === 'tool.complete') this.#update(this.#tools.completed(event));
    else if (event.parent_session_id) return;
    else if (event.type === 'message.delta') this.#update(chunk('agent_message_chunk', event.text));
    else if (event.type === 'reasoning.delta') this.#update(chunk('agent_thought_chunk', event.text));
    else if (event.type === 'message.reset') this.#update(chunk('agent_message_chunk', '\n\n'));
    else if (event.type === 'notice') this.#remark(noticeText(event));
    else if (event.type === 'session.info') this.#showMode(event.session.permissions);
    else if (event.type === 'question.closed') this.#questions.get(event.question_id)?.abort();
    else if ('question_id' in event) void this.#ask(event);
  }

  /** Before each prompt, since a slash command may have moved the thread to another session. */
  async #lendMcpServers(): Promise<void> {
    const mcp = await this.#api.service('mcp');
    if (mcp) return mcp.lend(this.sessionId, mcpEntries(this.#mcpServers, this.#api.session(this.sessionId)?.cwd));
    const names = this.#mcpServers.splice(0).map(({name}) => name);
    if (names.length > 0)
      this.#remark(`The editor's MCP servers (${names.join(', ')}) need the plugin mcp, which is off.`);
  }

  /** Returns the prompt to submit, if any. */
  async #runCommand(typed: Prompt): Promise<Prompt | undefined> {
    const {
      handled,
      session_id,
      text,
      diff,
      prompt,
      attachments = [],
      images = [],
    } = await this.#sessions.dispatch(this.sessionId, typed.text);
    if (!handled) return typed;
    if (text) this.#update(chunk('agent_message_chunk', `${text}\n\n`));
    if (diff) this.#update(chunk('agent_message_chunk', `~~~~diff\n${diff}\n~~~~\n`));
    if (session_id && session_id !== this.sessionId) {
      this.sessionId = session_id;
      this.#remark(`From here on, this thread is saved as the session ${session_id}.`);
    }
    await this.#listCommands();
    if (prompt === undefined) return undefined;
    return {text: prompt, attachments: [...attachments, ...typed.attachments], images: [...images, ...typed.images]};
  }

  async #listCommands(): Promise<void> {
    const {commands} = await this.#api.runtime.request('commands.catalog', {
      session_id: this.sessionId,
      client: {},
    });
    const availableCommands = commands
      .filter(({name}) => !EDITOR_COMMANDS.includes(name))
      .map(({name, description, argsHint}) => ({name, description, input: argsHint ? {hint: argsHint} : null}));
    this.#update({sessionUpdate: 'available_commands_update', availableCommands});
  }

  async #ask(question: Question): Promise<void> {
    const {question_id} = question;
    const request = permissionRequestOf(question, this.#tools);
    let answer: string | null = null;
    if (typeof request === 'string') this.#remark(request);
    else {
      const withdrawal = new AbortController();
      this.#questions.set(question_id, withdrawal);
      const options = {cancellationSignal: withdrawal.signal, stopWaitingOnCancel: true};
      const reply = await this.#client
        .request('session/request_permission', {sessionId: this.#id, ...request}, options)
        .catch(() => undefined);
      this.#questions.delete(question_id);
      const chosen = reply?.outcome?.outcome === 'selected' ? reply.outcome.optionId : undefined;
      answer = request.options.find(({optionId}) => optionId === chosen)?.optionId ?? null;
      if (question.type !== 'approval.request') {
        const {toolCallId} = request.toolCall;
        this.#update({sessionUpdate: 'tool_call_update', toolCallId, status: answer ? 'completed' : 'failed'});
      }
    }
    await this.#api.runtime.request('question.answer', {question_id, answer});
  }

  #showMode(mode: PermissionMode): void {
    if (mode !== this.#mode) this.#update({sessionUpdate: 'current_mode_update', currentModeId: mode});
    this.#mode = mode;
  }

  #remark(text: string): void {
    this.#update(chunk('agent_message_chunk', `\n\n${text.replace(/^/gm, '> ')}\n\n`));
  }

  /** Sending fails only once the editor has gone, which closes the sessions. */
  #update(update: SessionUpdate): Promise<void> {
    return this.#client.notify('session/update', {sessionId: this.#id, update}).catch(() => {});
  }
}
