import {existsSync, readFileSync} from 'node:fs';
import {Args, Flags} from '@oclif/core';
import {HermesCommand, UsageError} from 'hermes/kit';
import {decodeText, ExitCode, errorMessage, isObject} from 'hermes/shared';
import {appliesTo} from '../../dispatcher.ts';
import {eventName, triggerOf} from '../../events.ts';
import {executeHook, explain, failed, type HookRun} from '../../execute.ts';
import {type HookInput, sampleInput} from '../../input.ts';
import {surveyHooks} from '../../survey.ts';

export default class HooksTest extends HermesCommand {
  static override summary = "Run an event's approved hooks on a sample, and show what they say.";
  static override examples = [
    '<%= config.bin %> hooks test pre_tool_call --for-tool write_file',
    '<%= config.bin %> hooks test pre_tool_call --payload-file call.json',
  ];
  static override args = {event: Args.string({required: true, description: 'The event.'})};
  static override flags = {
    'for-tool': Flags.string({summary: "The sample's tool.", helpValue: 'NAME', default: 'terminal'}),
    'payload-file': Flags.string({summary: "JSON whose fields replace the sample's.", helpValue: 'FILE'}),
  };

  async run() {
    const {args, flags} = await this.parse(HooksTest);
    const api = await this.host.api();
    const event = eventName(args.event);
    const sample = sampleInput(triggerOf(event), flags['for-tool'], api.profile.name);
    const input = flags['payload-file'] ? withPayload(sample, flags['payload-file']) : sample;
    const {hooks, problems, place, describe} = surveyHooks(api);
    for (const {text} of problems) this.note(`Warning: ${text}.`);
    const due = hooks.filter((hook) => hook.event === event && appliesTo(hook, input.tool_name));
    if (due.length === 0) {
      const scope = input.tool_name ? ` for the tool ${input.tool_name}` : '';
      throw new UsageError('not_found', `There is no ${event} hook${scope}.`, {
        suggestion: '`hermes hooks list` shows them.',
      });
    }

    const results = [];
    for (const hook of due) {
      const {command, consent} = describe(hook);
      const {verdict, process}: HookRun =
        consent === 'approved'
          ? await executeHook(hook, input, place)
          : {verdict: failed(`did not run (${consent}); see \`hermes hooks approve\``)};
      const [stdout = '', stderr = ''] = [process?.stdout, process?.stderr].map((text) => api.mask(text?.head ?? ''));
      const summary = api.mask(explain(verdict));
      this.log(`${command}\n  ${summary}`);
      for (const [name, text] of Object.entries({stdout, stderr})) if (text) this.log(`  ${name}: ${text.trimEnd()}`);
      results.push({command, action: verdict.action, summary, exit_code: process?.exitCode ?? null, stdout, stderr});
    }
    if (results.some(({action}) => action === 'failed')) process.exitCode = ExitCode.failed;
    return {input, results};
  }
}

/** Fields that a hook's input does not have at its top go into `extra`. */
function withPayload(sample: HookInput, path: string): HookInput {
  try {
    if (!existsSync(path)) throw new Error('there is no such file');
    // It may be a pipe, such as /dev/stdin.
    const given: unknown = JSON.parse(decodeText(readFileSync(path)));
    if (!isObject(given)) throw new Error('it must hold a JSON object');
    const {args, extra, ...rest} = given;
    const fields = (isTop: boolean) =>
      Object.fromEntries(Object.entries(rest).filter(([key]) => key in sample === isTop));
    return {
      ...sample,
      ...(isObject(args) && {tool_input: args}),
      ...fields(true),
      extra: {...sample.extra, ...fields(false), ...(isObject(extra) && extra)},
    };
  } catch (error) {
    throw new UsageError('invalid_payload', `Cannot use ${path}: ${errorMessage(error)}.`);
  }
}
