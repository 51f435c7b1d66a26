import {totalmem} from 'node:os';
import {HermesError} from 'hermes/kit';
import {formatBytes} from 'hermes/shared';
import {localSettings} from './settings.ts';

/** Node, the vocabulary and llama.cpp's working space. */
const OVERHEAD = 0.5e9;

/** Throws when a model that takes this many bytes, window included, cannot fit in this machine or container. */
export async function requireMemory(name: string, bytes: number): Promise<void> {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  if (bytes + OVERHEAD <= memory) return;
  const message = `${name} needs ${formatBytes(bytes + OVERHEAD)} of memory, and this machine has ${formatBytes(memory)}.`;
  throw new HermesError('not_enough_memory', message, {
    suggestion: `Choose a smaller model from \`hermes local list\`, or lower ${localSettings.contextLength.key}.`,
  });
}
