import {writeFile} from 'node:fs/promises';
import {type Audio, HermesError} from 'hermes/kit';
import {voiceSettings} from '../settings.ts';
import {type Command, complaintOf, isInstalled, type Machine, run, withTemporaryFile} from './programs.ts';
import {encodeWav} from './wav.ts';

/** Each takes a file as its last argument. */
const PLAYERS: Command[] = [
  ['afplay'],
  ['paplay'],
  ['aplay', '-q'],
  ['play', '-q'],
  ['ffplay', '-nodisp', '-autoexit', '-loglevel', 'error'],
];
/** Without a device, ffplay says this and exits with 0. */
const FFPLAY_FAILURE = /Failed to open file|audio open failed/;

/** The commands to try, by name. Throws when there is none. */
export function players(machine: Machine): [name: string, Command][] {
  const {key} = voiceSettings.playCommand;
  const configured = machine.profile.get(voiceSettings.playCommand);
  if (configured) return [[key, ['/bin/sh', '-c', configured.replace(/(["']?)\{file\}\1/g, '"$$1"'), 'sh']]];
  const installed = PLAYERS.filter(([program]) => isInstalled(machine, program));
  if (installed.length > 0) return installed.map((command) => [command[0], command]);
  throw new HermesError('program_missing', 'No program for playing sound is installed.', {
    suggestion: `Install sox, ffmpeg, alsa-utils or pulseaudio-utils, or set ${key}.`,
  });
}

/** Settles only when the player has gone, so that the room is quiet by then. */
export function play(machine: Machine, audio: Audio, signal: AbortSignal): Promise<void> {
  const wav = encodeWav(audio);
  return withTemporaryFile('speech.wav', async (file) => {
    await writeFile(file, wav);
    const complaints: string[] = [];
    for (const [name, command] of players(machine)) {
      const input = name === voiceSettings.playCommand.key ? wav : undefined;
      const result = await run(machine, [...command, file], {input, signal, endChildren: true});
      signal.throwIfAborted();
      if (result.exitCode === 0 && !FFPLAY_FAILURE.test(result.stderr.head + result.stderr.tail)) return;
      complaints.push(`${name}: ${complaintOf(result)}`);
    }
    throw new HermesError('no_speaker', `Cannot play sound (${complaints.join('; ')}).`, {
      suggestion: `Check the sound output. Installing sox, or setting ${voiceSettings.playCommand.key}, gives another way to reach it.`,
    });
  });
}
