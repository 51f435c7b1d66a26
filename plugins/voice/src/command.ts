import {Flags} from '@oclif/core';
import {HermesCommand, type VoiceDirection} from 'hermes/kit';
import {voiceOf} from './voice.ts';

export const yes = Flags.boolean({char: 'y', summary: 'Agree to any download.'});
export const provider = Flags.string({summary: 'Use this provider instead of the configured one.', helpValue: 'NAME'});

export const rounded = (seconds: number) => Math.round(seconds * 100) / 100;

export abstract class VoiceCommand extends HermesCommand {
  protected async prepare<D extends VoiceDirection>(
    direction: D,
    flags: {provider?: string | undefined; yes: boolean},
  ) {
    const voice = await voiceOf(await this.host.api());
    const {provider, yes} = flags;
    const options = {provider, yes, signal: this.interrupts(), report: (text: string) => this.note(text)};
    return {voice, name: voice.nameOf(direction, provider), provider: await voice.prepare(direction, options)};
  }
}
