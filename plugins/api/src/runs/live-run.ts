import type {RuntimeEvent} from 'hermes/kit';
import {APPROVAL_CHOICES, errorMessage, oneLine} from 'hermes/shared';
import type {Agent, Holder} from '../agent.ts';
import type {Database} from '../database.ts';
import {EventLog} from './event-log.ts';
import {HostCalls, type HostTool, outline} from './host-tools.ts';
import {newId, type RunEvent, type RunRecord, type RunStatus} from './record.ts';

interface Surroundings {
  agent: Agent;
  db: Database;
  hostTools: readonly HostTool[];
  hostToolSeconds: number;
  /** The audit then says which tools ran, but not on what. */
  isUnkept: boolean | undefined;
}

const PREVIEW_LENGTH = 300;

/** A run that is not over: it turns the runtime's events into numbered ones, and audits its tool calls. */
export class LiveRun implements Holder {
  readonly record: RunRecord;
  readonly agent: Agent;
  readonly log = new EventLog();
  readonly hostCalls: HostCalls;
  readonly tools: Holder['tools'];
  /** The open questions by id, oldest first. */
  readonly questions = new Map<string, RunEvent>();
  /** Settles when the audit is up to date. */
  audited: Promise<unknown> = Promise.resolve();
  readonly #db: Database;
  readonly #hostTools: readonly HostTool[];
  readonly #isUnkept: boolean | undefined;
  readonly #calls = new Map<string, {toolCallId: string; tool: string; traceId: string; auditId: string}>();

  constructor(record: RunRecord, {agent, db, hostTools, hostToolSeconds, isUnkept}: Surroundings) {
    this.record = record;
    this.agent = agent;
    this.#db = db;
    this.#hostTools = hostTools;
    this.#isUnkept = isUnkept;
    this.hostCalls = new HostCalls(hostToolSeconds, (callId, args) =>
      this.log.add({event: 'host_tool.request', ...this.#calls.get(`${record.sessionId}/${callId}`), args}),
    );
    this.tools = hostTools.filter((tool) => !tool.unavailableReason).map((tool) => this.hostCalls.define(tool));
    this.log.add({event: 'run.status', status: record.status});
  }

  setStatus(status: RunStatus): void {
    if (status !== this.record.status) this.log.add({event: 'run.status', status});
    this.record.status = status;
  }

  /** Only this run's own questions can be answered through it. */
  async answer(question_id: string, answer: string | null): Promise<boolean> {
    if (!this.questions.has(question_id)) return false;
    return (await this.agent.request('question.answer', {question_id, answer})).accepted;
  }

  onEvent(event: RuntimeEvent): void {
    if (event.type === 'usage') {
      const {usage} = this.record;
      for (const key of ['input_tokens', 'output_tokens', 'total_tokens'] as const) usage[key] += event.tokens[key];
    } else if (event.type === 'tool.start') this.#startCall(event);
    else if (event.type === 'tool.complete') this.#completeCall(event);
    else if (!event.parent_session_id) this.#relay(event);
  }

  #relay(event: RuntimeEvent): void {
    switch (event.type) {
      case 'message.delta':
      case 'reasoning.delta':
        this.log.add({event: event.type, delta: event.text});
        break;
      case 'message.complete':
      case 'message.reset':
        this.log.add({event: event.type});
        break;
      case 'notice':
        this.log.add({event: 'notice', level: event.level, code: event.code, text: event.text});
        break;
      case 'approval.request':
        this.#ask(event.question_id, {
          event: event.type,
          toolCallId: event.tool_id,
          tool: event.name,
          preview: event.summary,
          reason: event.reason,
          detail: event.diff || null,
          choices: APPROVAL_CHOICES,
        });
        break;
      case 'clarify.request':
        this.#clarify(event.question_id, event.question, event.choices);
        break;
      case 'confirm.request':
        this.#clarify(event.question_id, event.message, ['yes', 'no']);
        break;
      case 'pick.request':
        this.#clarify(
          event.question_id,
          event.title,
          event.choices.map(({value}) => value),
        );
        break;
      case 'secret.request':
        // Keys never pass through a browser.
        void this.agent.request('question.answer', {question_id: event.question_id, answer: null});
        break;
      case 'question.closed':
        this.#closeQuestion(event.question_id);
    }
  }

  #clarify(questionId: string, question: string, choices: string[] | undefined): void {
    this.#ask(questionId, {event: 'clarify.request', question, choices: choices ?? null});
  }

  #ask(questionId: string, question: RunEvent): void {
    const event = {...question, questionId};
    this.questions.set(questionId, event);
    this.log.add(event);
  }

  #closeQuestion(questionId: string): void {
    const question = this.questions.get(questionId);
    if (!question) return;
    // The text of a write that was refused must not come back in a replay.
    if (question.detail) question.detail = null;
    this.questions.delete(questionId);
    this.log.add({event: 'question.closed', questionId});
  }

  #startCall({session_id, parent_session_id, tool_id, name, summary, args}: RuntimeEvent<'tool.start'>): void {
    const {record} = this;
    const hostTool = this.#hostTools.find((tool) => tool.name === name);
    const call = {toolCallId: tool_id, tool: name, traceId: record.traceId, auditId: newId('audit')};
    const preview = oneLine(hostTool ? outline(args) : summary, PREVIEW_LENGTH);
    this.#calls.set(`${session_id}/${tool_id}`, call);
    this.#audit(
      this.#db.insertInto('audit').values({
        audit_id: call.auditId,
        trace_id: record.traceId,
        session_id: record.sessionId,
        run_id: record.runId,
        tool_call_id: tool_id,
        profile: record.profile,
        document_id: record.documentId,
        tool: name,
        context_scope: record.context?.scope ?? null,
        summary: this.#isUnkept ? '' : preview,
        status: 'started',
        created_at: new Date().toISOString(),
      }),
    );
    if (parent_session_id) return;
    this.setStatus('tool_calling');
    this.log.add({event: 'tool.started', ...call, preview, args: hostTool?.access === 'write' ? null : args});
  }

  #completeCall(event: RuntimeEvent<'tool.complete'>): void {
    const key = `${event.session_id}/${event.tool_id}`;
    const call = this.#calls.get(key);
    if (!call) return;
    this.#calls.delete(key);
    const isWithheld = this.#hostTools.some(({name, unavailableReason}) => name === event.name && unavailableReason);
    const status = isWithheld || this.hostCalls.unavailable.has(event.tool_id) ? 'unavailable' : event.status;
    this.#audit(this.#db.updateTable('audit').set({status}).where('audit_id', '=', call.auditId));
    if (event.parent_session_id) return;
    const duration = event.duration_ms / 1000;
    this.log.add({event: 'tool.completed', ...call, status, output: event.output, duration, error: status !== 'ok'});
    if (this.#calls.size === 0) this.setStatus('running');
  }

  #audit(write: {execute(): Promise<unknown>}): void {
    this.audited = this.audited
      .then(() => write.execute())
      .catch((error) => this.agent.api.warn(`A tool call is missing from the audit: ${errorMessage(error)}`));
  }
}
