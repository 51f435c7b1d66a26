import {resolve} from 'node:path';
import {Args, Flags} from '@oclif/core';
import {type Audio, UsageError} from 'hermes/kit';
import {decodeText} from 'hermes/shared';
import {audioWriter, readStdin} from '../../audio/files.ts';
import {joinSamples, resample, secondsOf} from '../../audio/pcm.ts';
import {players} from '../../audio/player.ts';
import {provider, rounded, VoiceCommand, yes} from '../../command.ts';
import {sentencesOf} from '../../sentences.ts';
import {Speech} from '../../speech.ts';

const MAX_TEXT_BYTES = 1_000_000;

export default class VoiceSpeak extends VoiceCommand {
  static override summary = 'Say a text aloud, or save it as sound.';
  static override examples = [
    '<%= config.bin %> voice speak "The build is done."',
    '<%= config.bin %> voice speak - -o notes.mp3 < notes.md',
  ];
  static override args = {text: Args.string({required: true, description: 'Text or Markdown, or - for stdin.'})};
  static override flags = {
    output: Flags.string({char: 'o', summary: 'Write this file instead of playing.', helpValue: 'FILE'}),
    provider,
    yes,
  };

  async run() {
    const {args, flags} = await this.parse(VoiceSpeak);
    const api = await this.host.api();
    const signal = this.interrupts();
    const write = flags.output === undefined ? undefined : audioWriter(api, flags.output);
    if (!write) players(api);
    const sentences = sentencesOf(
      api.mask(args.text === '-' ? decodeText(await readStdin(signal, MAX_TEXT_BYTES)) : args.text),
    );
    if (sentences.length === 0) throw new UsageError('nothing_to_say', 'The text has no words outside code blocks.');
    const {name, provider} = await this.prepare('tts', flags);

    if (!write) {
      const speech = new Speech(api, Promise.resolve(provider));
      signal.addEventListener('abort', () => void speech.stop());
      await Promise.all(sentences.map((sentence) => speech.say(sentence)));
      signal.throwIfAborted();
      return {provider: name, sentences};
    }
    const parts: Audio[] = [];
    for (const sentence of sentences) parts.push(await provider.synthesize(sentence, signal));
    const {rate} = parts[0] as Audio;
    const audio = {samples: joinSamples(parts.map((part) => resample(part, rate))), rate};
    await write(audio, signal);
    const seconds = rounded(secondsOf(audio));
    this.log(`Wrote ${seconds} s of speech to ${flags.output}.`);
    return {provider: name, sentences, file: resolve(flags.output ?? ''), seconds};
  }
}
