import {Args} from '@oclif/core';
import {HermesCommand} from 'hermes/kit';
import {SCRIPTS} from '../scripts.ts';

export default class Completion extends HermesCommand {
  static override summary = 'Print the script that gives a shell tab completion.';
  static override description = "Put the example for your shell in its start-up file. It covers plugins' commands too.";
  static override examples = [
    'eval "$(<%= config.bin %> completion bash)"',
    'eval "$(<%= config.bin %> completion zsh)"',
    '<%= config.bin %> completion powershell | Out-String | Invoke-Expression',
  ];
  static override args = {
    shell: Args.string({required: true, options: Object.keys(SCRIPTS), description: 'The shell.'}),
  };
  static override needsConfig = false;

  async run() {
    const {shell} = (await this.parse(Completion)).args;
    const script = SCRIPTS[shell as keyof typeof SCRIPTS](this.config);
    this.log(script);
    return {shell, script};
  }
}
