import type {Profile} from 'hermes/kit';
import {defineSettings} from 'hermes/shared';

export const checkpointSettings = defineSettings({
  enabled: {
    key: 'checkpoints.enabled',
    aliases: ['checkpoints'],
    type: 'boolean',
    default: true,
    perSession: true,
    description: "Save the working folder before each turn's first change.",
  },
  kept: {
    key: 'checkpoints.max_snapshots',
    type: 'integer',
    min: 2,
    default: 20,
    description: 'The checkpoints kept for each folder.',
  },
  keptDays: {
    key: 'checkpoints.retention_days',
    type: 'number',
    min: 1,
    default: 30,
    description: 'Older checkpoints are deleted.',
  },
  maxTotalMb: {
    key: 'checkpoints.max_total_size_mb',
    type: 'number',
    min: 1,
    default: 2000,
    description: "The room for all folders' checkpoints. The oldest go first.",
  },
  maxFileMb: {
    key: 'checkpoints.max_file_size_mb',
    type: 'number',
    min: 0,
    default: 10,
    description: 'Larger files are left out. One that a call names may be five times as large.',
  },
});

export function limitsOf(profile: Profile) {
  const totalBytes = profile.get(checkpointSettings.maxTotalMb) * 2 ** 20;
  const fileBytes = profile.get(checkpointSettings.maxFileMb) * 2 ** 20;
  return {
    kept: profile.get(checkpointSettings.kept),
    ageMs: profile.get(checkpointSettings.keptDays) * 86_400_000,
    totalBytes,
    /** For the working folder as a whole. */
    whole: {files: 100_000, fileBytes, bytes: totalBytes / 4},
    /** For what one call names. A file that is about to be changed is worth more room than one that only lies there. */
    named: {files: 20_000, fileBytes: 5 * fileBytes, bytes: totalBytes / 4},
  };
}
