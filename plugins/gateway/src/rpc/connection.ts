import {type PluginApi, type RuntimeEvent, UsageError} from 'hermes/kit';
import {APPROVAL_CHOICES} from 'hermes/shared';
import {rpcError} from '../errors.ts';
import {MAX_UNREAD_BYTES} from '../limits.ts';
import {OwnSessions} from '../own-sessions.ts';
import type {ServeOptions} from '../stdio-command.ts';
import {EventNames, ownFields} from './events.ts';
import {callMethod} from './methods.ts';
import {type Fields, isFields, Peer} from './peer.ts';

export interface Transport {
  write(text: string): void;
  /** The bytes that were written and that the client has not taken yet. */
  unread(): number;
  /** Cuts off a client that does not read. */
  drop(): void;
}

type Question = Extract<RuntimeEvent, {type: `${string}.request`}>;

/** The field of the client's result that holds the answer. */
const ANSWER_FIELDS: Record<Question['type'], string> = {
  'approval.request': 'choice',
  'clarify.request': 'answer',
  'secret.request': 'value',
  'pick.request': 'choice',
  'confirm.request': 'choice',
};

const isQuestion = (event: RuntimeEvent): event is Question => event.type in ANSWER_FIELDS;

/** One client of the gateway. */
export class Connection {
  readonly peer: Peer;
  readonly #api: PluginApi;
  readonly #sessions: OwnSessions;
  readonly #names = new EventNames();
  readonly #questions = new Map<unknown, Question>();
  #isDropped = false;
  #canAnswer = true;
  #closing: Promise<void> | undefined;

  constructor({api, version, defaults}: ServeOptions, transport: Transport) {
    this.#api = api;
    this.peer = new Peer({
      write: (text) => this.#write(transport, text),
      call: (method, params) => callMethod({api, sessions: this.#sessions, report: this.#report}, method, params),
      replied: (id, result) => void this.#replied(id, result),
      mask: (text) => api.mask(text),
    });
    this.peer.send('event', {type: 'gateway.ready', payload: {version, profile: api.profile.name}});
    this.#sessions = new OwnSessions(api, defaults, (event) => this.#relay(event));
  }

  /** For a client that has no more to say but still reads: stops the runs, and answers what it asked. */
  async finish(): Promise<void> {
    this.#canAnswer = false;
    await this.#sessions.interruptAll();
    await this.peer.settled();
  }

  close(): Promise<void> {
    this.#canAnswer = false;
    this.#closing ??= this.#sessions.leave();
    return this.#closing;
  }

  #write(transport: Transport, text: string): void {
    if (this.#isDropped) return;
    this.#isDropped = transport.unread() > MAX_UNREAD_BYTES;
    if (this.#isDropped) transport.drop();
    else transport.write(text);
  }

  #relay(event: RuntimeEvent): void {
    const {session_id, request_id, parent_session_id} = event;
    if (isQuestion(event)) {
      this.#ask(event);
      return;
    }
    if (event.type === 'question.closed') this.#questions.delete(event.question_id);
    for (const {type, payload} of this.#names.translate(event)) {
      this.peer.send('event', {type, session_id, request_id, parent_session_id, payload});
    }
  }

  #ask(question: Question): void {
    const {type, question_id, session_id, request_id} = question;
    this.#questions.set(question_id, question);
    if (!this.#canAnswer) {
      void this.#replied(question_id, undefined);
      return;
    }
    const choices =
      type === 'approval.request' ? APPROVAL_CHOICES : type === 'confirm.request' ? ['yes', 'no'] : undefined;
    this.peer.send(
      type.replace('.request', ''),
      {session_id, request_id, choices, ...ownFields(question)},
      question_id,
    );
  }

  /** A request gets one reply, so an unusable one dismisses the question instead of leaving the run waiting. */
  async #replied(id: unknown, result: unknown): Promise<void> {
    const question = this.#questions.get(id);
    if (!question) return;
    const {type, question_id, session_id, request_id} = question;
    const send = (answer: string | null) => this.#api.runtime.request('question.answer', {question_id, answer});
    try {
      await send(answerIn(result, ANSWER_FIELDS[type]));
    } catch (error) {
      this.#report(error, {session_id, request_id});
      await send(null);
    }
  }

  /** Tells of a failure that no request is waiting for. */
  readonly #report = (error: unknown, origin: Fields): void => {
    const {message, data} = rpcError(error, (text) => this.#api.mask(text));
    this.peer.send('event', {type: 'error', ...origin, payload: {message, ...data}});
  };
}

function answerIn(result: unknown, field: string): string | null {
  if (result === undefined || result === null) return null;
  const answer = isFields(result) ? result[field] : undefined;
  if (answer === null || typeof answer === 'string') return answer;
  throw new UsageError('invalid_answer', `The result must be an object whose "${field}" is a string or null.`);
}
