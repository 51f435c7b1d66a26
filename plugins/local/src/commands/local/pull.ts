import {Args, Flags} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {bringModel} from '../../arrival.ts';
import {describeModel} from '../../shelf.ts';

export default class LocalPull extends HermesCommand {
  static override summary = 'Download an embedded model, and llama.cpp to run it.';
  static override examples = [
    '<%= config.bin %> local pull',
    '<%= config.bin %> local pull HuggingFaceTB/SmolLM3-3B --yes',
  ];
  static override args = {
    model: Args.string({description: 'A name that --model takes. Without one, the best default that can be had.'}),
  };
  static override flags = {yes: Flags.boolean({char: 'y', summary: 'Agree to the download.'})};

  async run() {
    const {args, flags} = await this.parse(LocalPull);
    const {profile} = await this.host.api();
    const report = (text: string) => this.note(text);
    const {name} = await bringModel(profile, args.model, {yes: flags.yes, signal: this.interrupts(), report});
    this.log(`${name} is ready. Use it with: hermes --provider local -m ${name}`);
    return describeModel(profile, name);
  }
}
