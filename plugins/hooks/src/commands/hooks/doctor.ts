import {closest, HermesCommand} from 'hermes/kit';
import {ExitCode, plural} from 'hermes/shared';
import {KNOWN_EVENTS} from '../../events.ts';
import {programProblem} from '../../scripts.ts';
import {matcherNote, surveyHooks} from '../../survey.ts';

export default class HooksDoctor extends HermesCommand {
  static override summary = 'Find what would keep hooks from running, without running any.';
  static override examples = ['<%= config.bin %> hooks doctor'];

  async run() {
    await this.parse(HooksDoctor);
    const api = await this.host.api();
    const {hooks, problems: invalid, place, describe} = surveyHooks(api);
    const problems = invalid.map(({text, blocks}) => `${text}.${blocks ? ' All tool calls are blocked.' : ''}`);
    const notes: string[] = [];
    for (const hook of hooks) {
      const {event, command, consent} = describe(hook);
      const name = `The ${event} hook \`${command}\``;
      const problem = programProblem(hook, place);
      if (problem) problems.push(`${name} cannot start: ${problem}.`);
      if (consent !== 'approved') problems.push(`${name} is ${consent}. Run \`hermes hooks approve\`.`);
      const unmatched = await matcherNote(api, hook);
      if (unmatched) notes.push(`${name} may never run. ${unmatched}`);
      if (KNOWN_EVENTS.includes(event)) continue;
      const meant = closest(event, KNOWN_EVENTS);
      if (meant) problems.push(`${name} has an unknown event. Did you mean ${meant}?`);
      else notes.push(`${name} runs only if a plugin emits that event.`);
    }
    for (const line of [...problems, ...notes]) this.log(line);
    this.log(`${plural(hooks.length, 'hook')}, ${plural(problems.length, 'problem')}.`);
    if (problems.length > 0) process.exitCode = ExitCode.failed;
    return {ok: problems.length === 0, problems, notes};
  }
}
