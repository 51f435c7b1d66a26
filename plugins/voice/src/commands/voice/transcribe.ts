import {Args, Flags} from '@oclif/core';
import {readAudio} from '../../audio/files.ts';
import {hasSpeech} from '../../audio/passages.ts';
import {SPEECH_RATE} from '../../audio/pcm.ts';
import {provider, rounded, VoiceCommand, yes} from '../../command.ts';

export default class VoiceTranscribe extends VoiceCommand {
  static override summary = 'Print the words of a recording.';
  static override examples = [
    '<%= config.bin %> voice transcribe memo.m4a',
    '<%= config.bin %> voice transcribe call.wav --language de | <%= config.bin %> -z "List the decisions"',
  ];
  static override args = {
    file: Args.string({required: true, description: 'WAV, anything that ffmpeg reads, or - for stdin.'}),
  };
  static override flags = {
    language: Flags.string({summary: 'The spoken language, such as en.', helpValue: 'CODE'}),
    provider,
    yes,
  };

  async run() {
    const {args, flags} = await this.parse(VoiceTranscribe);
    const signal = this.interrupts();
    const samples = await readAudio(await this.host.api(), args.file, signal);
    const {voice, name, provider} = await this.prepare('stt', flags);
    const options = {language: voice.language(flags.language), signal};
    const text = hasSpeech(samples) ? (await provider.transcribe([samples], options)).trim() : '';
    if (text) this.log(text);
    else this.note(`No speech was heard in ${args.file === '-' ? 'the input' : args.file}.`);
    return {text, provider: name, seconds: rounded(samples.length / SPEECH_RATE)};
  }
}
