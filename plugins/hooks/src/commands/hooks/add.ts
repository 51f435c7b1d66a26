import {resolve} from 'node:path';
import {Args, Flags} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {TIMEOUT} from '../../config.ts';
import {addHook} from '../../edit.ts';
import {KNOWN_EVENTS} from '../../events.ts';
import {programProblem} from '../../scripts.ts';
import {matcherNote, surveyHooks} from '../../survey.ts';

export default class HooksAdd extends HermesCommand {
  static override summary = 'Run a program on an event. Adding it is your consent.';
  static override description = `Events: ${KNOWN_EVENTS.join(', ')}, and any that a plugin emits.`;
  static override examples = [
    '<%= config.bin %> hooks add pre_tool_call ~/bin/guard.sh --matcher terminal',
    '<%= config.bin %> hooks add on_session_end "python3 ~/bin/post-summary.py"',
  ];
  static override args = {
    event: Args.string({required: true, description: 'When to run it.'}),
    command: Args.string({required: true, description: 'The program and its arguments, in quotes. No shell runs it.'}),
  };
  static override flags = {
    matcher: Flags.string({summary: 'Only for tools whose whole name matches.', helpValue: 'REGEX'}),
    timeout: Flags.integer({
      summary: `End it after this long; ${TIMEOUT.default} by default.`,
      helpValue: 'SECONDS',
      min: 1,
      max: TIMEOUT.max,
    }),
    'fail-closed': Flags.boolean({
      summary: 'Block the tool call on any failure of the hook, or on none. By default, when it cannot run.',
      allowNo: true,
    }),
  };

  async run() {
    const {args, flags} = await this.parse(HooksAdd);
    const api = await this.host.api();
    const {matcher, timeout, 'fail-closed': failClosed} = flags;
    const hook = await addHook(api.profile, {...args, matcher, timeout, failClosed});
    const {approve, describe, place} = surveyHooks(api);
    await approve(hook);
    const added = describe(hook);
    this.log(`Added and approved the ${added.event} hook: ${added.command}`);

    const problem = programProblem(hook, place);
    if (problem) this.note(`Warning: It cannot start yet: ${problem}.`);
    const unmatched = await matcherNote(api, hook);
    if (unmatched) this.note(`Warning: ${unmatched}`);
    const relative = hook.argv.find((word) => /^\.\.?[\\/]/.test(word));
    if (relative) {
      this.note(`Each session looks for ${relative} in its own folder. For all folders, use ${resolve(relative)}.`);
    }
    if (!KNOWN_EVENTS.includes(hook.event)) this.note(`It runs only if one of your plugins emits ${hook.event}.`);
    return added;
  }
}
