import {readFile} from 'node:fs/promises';
import {HermesError, type Synthesizer} from 'hermes/kit';
import {type Command, complaintOf, isInstalled, type Machine, run, withTemporaryFile} from '../audio/programs.ts';
import {decodeWav} from '../audio/wav.ts';
import {voiceSettings} from '../settings.ts';

/** Each reads the text from stdin, and takes the file to write as its last argument. */
const PROGRAMS: Command[] = [
  ...(process.platform === 'darwin' ? [['say', '--data-format=LEI16@22050', '-o'] as const] : []),
  ['espeak-ng', '--stdin', '-b', '1', '-w'],
  ['espeak', '--stdin', '-b', '1', '-w'],
];

export function systemVoice(machine: Machine): Synthesizer {
  function command(): Command {
    const found = PROGRAMS.find(([program]) => isInstalled(machine, program));
    if (found) return found;
    throw new HermesError('program_missing', 'No system voice is installed.', {suggestion: 'Install espeak-ng.'});
  }

  return {
    describe: () => command()[0],
    synthesize: (sentence, signal) =>
      withTemporaryFile('speech.wav', async (file) => {
        const voice = machine.profile.get(voiceSettings.systemVoice);
        // Both programs take [[…]] for commands.
        const input = sentence.replace(/\[{2,}|\]{2,}/g, ' ');
        const result = await run(machine, [...command(), file, ...(voice ? ['-v', voice] : [])], {input, signal});
        signal.throwIfAborted();
        const audio = result.exitCode === 0 && (await readFile(file).then(decodeWav, () => undefined));
        if (audio) return audio;
        throw new HermesError('speech_failed', `${command()[0]} made no speech: ${complaintOf(result)}.`);
      }),
  };
}
