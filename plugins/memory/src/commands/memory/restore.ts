import {Args} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {bookOf, TARGETS, type Target} from '../../books.ts';
import {restoreVersion} from '../../history.ts';

export default class MemoryRestore extends HermesCommand {
  static override summary = 'Put back an earlier version of MEMORY.md or USER.md. The present one is kept too.';
  static override examples = ['<%= config.bin %> memory restore user', '<%= config.bin %> memory restore memory 3'];
  static override args = {
    target: Args.string({description: 'Which file.', options: [...TARGETS], required: true}),
    id: Args.integer({description: 'The version, from `memory history`. Without it, the newest.', min: 1}),
  };

  async run() {
    const {args} = await this.parse(MemoryRestore);
    const book = bookOf(this.host.profile(), args.target as Target);
    const {id} = await restoreVersion(book, args.id);
    this.log(`Restored version ${id} of ${book.path}. It applies to new sessions.`);
    return {target: book.target, id, path: book.path};
  }
}
