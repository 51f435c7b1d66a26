import {Args} from '@oclif/core';
import {formatTable, HermesCommand, readSmallText} from 'hermes/kit';
import {oneLine, timeZoneOf} from 'hermes/shared';
import {bookOf, splitEntries, TARGETS} from '../../books.ts';
import {listVersions} from '../../history.ts';

const linesIn = (text = '') => splitEntries(text).flatMap((entry) => entry.split(/\s*\n\s*/));

/** Such as `-"Uses vim" +"Uses helix"`. */
function describeChange(from: string, to: string | undefined): string {
  const onlyIn = (sign: string, lines: string[], others: Set<string>) =>
    lines.filter((line) => !others.has(line)).map((line) => `${sign}"${oneLine(line, 50)}"`);
  const [old, next] = [linesIn(from), linesIn(to)];
  return oneLine([...onlyIn('-', old, new Set(next)), ...onlyIn('+', next, new Set(old))].join(' '), 110);
}

export default class MemoryHistory extends HermesCommand {
  static override summary = 'List the earlier versions of MEMORY.md and USER.md.';
  static override examples = ['<%= config.bin %> memory history', '<%= config.bin %> memory history user --json'];
  static override args = {target: Args.string({description: 'Only this file.', options: [...TARGETS]})};

  async run() {
    const {args} = await this.parse(MemoryHistory);
    const profile = this.host.profile();
    const versions = TARGETS.filter((target) => target === (args.target ?? target)).flatMap((target) => {
      const book = bookOf(profile, target);
      return listVersions(book).map(({id, at, path}, index, all) => {
        const content = readSmallText(path) ?? '';
        const change = describeChange(content, readSmallText(all[index + 1]?.path ?? book.path));
        return {target, id, at, change, content};
      });
    });
    const zone = timeZoneOf(profile);
    const rows = versions.map(({target, id, at, change}) => [target, id, zone.format(at), change]);
    this.log(
      rows.length > 0
        ? await formatTable(['File', 'Id', 'Replaced', 'What changed next'], rows)
        : 'There are no earlier versions. One is kept each time the agent changes a memory file.',
    );
    return versions;
  }
}
