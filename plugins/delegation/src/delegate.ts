import {HermesError, type PluginApi, type PluginSession, type ToolContext, type ToolOutput} from 'hermes/kit';
import {errorMessage, explainDenial, isAlsoFor, shorten} from 'hermes/shared';
import {delegationSettings} from './settings.ts';

interface Task {
  goal?: string;
  context?: string;
  model?: string;
}

export interface DelegateArgs extends Task {
  tasks?: Task[];
}

const INSTRUCTIONS =
  'Another agent has handed you one task. Do only that. It sees just your last message, so end with a short, ' +
  'complete report: what you found or changed, with paths, and what is left.';

/** The child of a model on this machine stays on that model, unless the user has allowed it a hosted one. */
async function openChild(api: PluginApi, parent: PluginSession, model: string | undefined) {
  const {profile} = api;
  const origin = api.handle(parent.session_id);
  const options = {instructions: INSTRUCTIONS, max_turns: profile.get(delegationSettings.maxTurns)};
  const child = await origin.child({
    ...options,
    model: model ?? (profile.get(delegationSettings.model) || undefined),
    provider: model ? undefined : profile.get(delegationSettings.provider) || undefined,
  });
  const leavesMachine = parent.isLocal && !api.session(child.id)?.isLocal;
  if (!leavesMachine || isAlsoFor(profile.get(delegationSettings.alsoFor), parent)) return child;

  await child.close();
  const remedy = `hermes config set ${delegationSettings.alsoFor.key} ${parent.provider}/${parent.model}`;
  parent.notice(
    'info',
    'kept_local',
    `${child.state.model} is hosted, so the child agent uses ${parent.model}. To allow it, run: ${remedy}`,
  );
  return origin.child(options);
}

async function runChild(
  api: PluginApi,
  {goal = '', context, model}: Task,
  {session, signal}: ToolContext,
): Promise<{ok: boolean; report: string}> {
  const child = await openChild(api, session, model);
  try {
    signal.throwIfAborted();
    await api.emit('subagent_start', {session, child_session_id: child.id, goal});
    const text = context ? `${goal}\n\nContext:\n${context}` : goal;
    const {ok, status, message, error, denied} = await child.prompt(text, {signal});
    await api.emit('subagent_stop', {
      session,
      child_session_id: child.id,
      goal,
      child_status: status,
      child_summary: message,
    });
    return {
      ok,
      report: [error && `Failed: ${error}`, message, ...denied.map(explainDenial)].filter(Boolean).join('\n'),
    };
  } finally {
    await child.close();
  }
}

export async function delegate(api: PluginApi, args: DelegateArgs, context: ToolContext): Promise<ToolOutput> {
  const tasks = (args.tasks?.length ? args.tasks : [args]).map((task) => ({
    context: args.context,
    model: args.model,
    ...task,
  }));
  const allowed = api.profile.get(delegationSettings.models);
  for (const {goal, model} of tasks) {
    if (!goal?.trim()) throw new HermesError('invalid_task', 'Give a goal, or tasks that each have one.');
    if (model && !allowed.includes(model)) {
      throw new HermesError(
        'invalid_task',
        `The user has not listed the model "${model}" in delegation.models. Leave model out.`,
      );
    }
  }

  const outcomes: {ok: boolean; report: string}[] = [];
  const queue = tasks.entries();
  const work = async () => {
    for (const [index, task] of queue) {
      outcomes[index] = context.signal.aborted
        ? {ok: false, report: 'Not started.'}
        : await runChild(api, task, context).catch((error: unknown) => ({
            ok: false,
            report: `Failed: ${errorMessage(error)}`,
          }));
    }
  };
  await Promise.all(
    Array.from({length: Math.min(tasks.length, api.profile.get(delegationSettings.concurrency))}, work),
  );

  // An equal share each, so that one long report cannot push the others out.
  const share = Math.floor(context.outputLimit / tasks.length) - 20;
  const reports = outcomes.map(({report}, index) =>
    tasks.length > 1 ? `Task ${index + 1}:\n${shorten(report, share)}` : report,
  );
  return {content: reports.join('\n\n'), isError: context.signal.aborted || outcomes.every(({ok}) => !ok)};
}
