import {Args} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {editFile} from 'hermes/shared';
import {bookOf, lengthOf, readEntries, TARGETS, type Target} from '../../books.ts';

export default class MemoryEdit extends HermesCommand {
  static override summary = 'Open MEMORY.md or USER.md in your editor.';
  static override description = 'A line with only § separates entries. Changes apply to new sessions.';
  static override examples = ['<%= config.bin %> memory edit user'];
  static override args = {target: Args.string({description: 'Which file.', options: [...TARGETS], default: 'memory'})};

  async run() {
    const {args} = await this.parse(MemoryEdit);
    const book = bookOf(this.host.profile(), args.target as Target);
    await editFile(book.path, this.host.env);
    const characters = lengthOf(readEntries(book));
    if (characters > book.limit) {
      this.note(
        `The file has ${characters} characters, so the agent can add nothing. Shorten it, or raise ${book.limitKey} from ${book.limit}.`,
      );
    }
    return {path: book.path, characters, limit: book.limit};
  }
}
