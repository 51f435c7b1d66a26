import {statSync, writeFileSync} from 'node:fs';
import {resolve} from 'node:path';
import {type RuntimeEvent, type TokenCounts, UsageError, writeFileAtomic} from 'hermes/kit';
import {errorMessage, noUsage, toTokenCounts} from 'hermes/shared';

/** Adds up the model calls of this process. */
export class UsageTally {
  readonly tokens: TokenCounts = toTokenCounts(noUsage());
  apiCalls = 0;
  /** Null while no call had a price. */
  costUsd: number | null = null;
  sessionId: string | null = null;
  provider: string | null = null;
  model: string | null = null;

  add(event: RuntimeEvent): void {
    if (event.type === 'session.info' && !event.parent_session_id) {
      ({session_id: this.sessionId, provider: this.provider, model: this.model} = event.session);
    }
    if (event.type !== 'usage') return;
    if (!event.parent_session_id) ({provider: this.provider, model: this.model} = event);
    if (event.cost_usd !== null) this.costUsd = (this.costUsd ?? 0) + event.cost_usd;
    this.apiCalls++;
    const {estimated, ...counts} = event.tokens;
    for (const name of Object.keys(counts) as (keyof typeof counts)[]) this.tokens[name] += counts[name];
    this.tokens.estimated ||= estimated;
  }
}

/** Before the run, it shows a bad path while no tokens are spent, and leaves no stale report after a crash. */
export function writeUsageFile(path: string, usage: UsageTally, state: 'starting' | 'completed' | 'failed'): void {
  const completed = state === 'completed';
  const report = {
    ...usage.tokens,
    estimated_cost_usd: usage.costUsd,
    api_calls: usage.apiCalls,
    model: usage.model,
    provider: usage.provider,
    session_id: usage.sessionId,
    completed,
    failed: !completed,
  };
  const text = `${JSON.stringify(report, null, 2)}\n`;
  try {
    // A device or a pipe, such as /dev/stderr, cannot be replaced, and should get one report.
    const isStream = path.startsWith('/dev/') || statSync(path, {throwIfNoEntry: false})?.isFile() === false;
    if (isStream) writeFileSync(path, state === 'starting' ? '' : text, {flag: 'a'});
    else writeFileAtomic(resolve(path), text);
  } catch (error) {
    throw new UsageError('unwritable_file', `Cannot write --usage-file ${path}: ${errorMessage(error)}`);
  }
}
