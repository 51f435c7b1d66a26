import type {Host, Params, Response} from 'hermes/kit';
import {canAsk, ExitCode, InterruptedError, trapInterrupts} from 'hermes/shared';
import type {ChatFlags} from '../flags.ts';
import {openSession} from '../open-session.ts';
import {readOutputSchema, readPrompt} from './input.ts';
import {InputSecrets} from './input-secrets.ts';
import {chooseReporter} from './reporters.ts';
import {stdinGoals} from './stdin.ts';
import {UsageTally, writeUsageFile} from './usage.ts';

export type Prompt = Pick<Params<'prompt.submit'>, 'text' | 'attachments' | 'images'>;

/** Runs a one-shot prompt, or each line of a pipe, in one session. Returns the exit code. */
export async function runScript(host: Host, root: string, flags: ChatFlags): Promise<number> {
  const usage = new UsageTally();
  const usageFile = flags['usage-file'];
  if (usageFile !== undefined) writeUsageFile(usageFile, usage, 'starting');
  const interrupts = trapInterrupts();
  let exitCode: number = ExitCode.failed;
  try {
    exitCode = await answerPrompts(host, root, flags, usage, interrupts.signal);
    return exitCode;
  } finally {
    interrupts.release();
    if (usageFile !== undefined) writeUsageFile(usageFile, usage, exitCode === ExitCode.done ? 'completed' : 'failed');
  }
}

async function answerPrompts(
  host: Host,
  root: string,
  flags: ChatFlags,
  usage: UsageTally,
  signal: AbortSignal,
): Promise<number> {
  const schemaFile = flags['output-schema'];
  const output_schema = schemaFile === undefined ? undefined : readOutputSchema(schemaFile);
  const prompts = flags.pipe ? stdinGoals(signal) : [await readPrompt(flags, signal)];

  const runtime = await host.runtime();
  const reporter = await chooseReporter(flags, runtime, usage, {profile: host.profile(), root});
  runtime.subscribe((event) => {
    usage.add(event);
    reporter.event(event);
  });
  const {session_id} = await openSession(runtime, flags, {
    source: flags.pipe ? 'pipe' : 'cli',
    permissions: flags.pipe ? 'read-only' : undefined,
    interactive: Boolean(reporter.asks) && canAsk(),
  });
  signal.addEventListener('abort', () => void runtime.request('session.interrupt', {session_id}));

  const secrets = new InputSecrets((await host.api()).mask);
  let exitCode: number = ExitCode.done;
  for await (const prompt of prompts) {
    if (signal.aborted) throw new InterruptedError();
    const response = await runtime.request('prompt.submit', {
      ...secrets.hideIn(prompt),
      session_id,
      output_schema,
      fail_on_denied: flags['fail-on-denied'],
      fail_on_read_only: flags.pipe && !flags.permissions,
    });
    exitCode = Math.max(exitCode, exitCodeOf(response));
    // Set before printing, so that a failure still shows when the reader has gone.
    process.exitCode = exitCode;
    const message = secrets.restore(response.message, output_schema !== undefined);
    reporter.result({...response, message}, exitCodeOf(response));
    if (response.status === 'interrupted') break;
  }
  return exitCode;
}

function exitCodeOf({status, code}: Response): number {
  if (code === 'invalid_config') return ExitCode.usage;
  return {completed: ExitCode.done, failed: ExitCode.failed, interrupted: ExitCode.interrupted}[status];
}
