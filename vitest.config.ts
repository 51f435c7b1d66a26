import {fileURLToPath} from 'node:url';
import {defineConfig} from 'vitest/config';

const LIVE = '**/*.live.test.ts';
const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  resolve: {alias: {'hermes/kit': source('src/kit/index.ts'), 'hermes/shared': source('src/kit/shared.ts')}},
  test: {
    // Generous, so that a busy machine slows a test down and never fails it.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: {poll: {timeout: 60_000, interval: 25}},
    // The default leaves a core idle, though most tests only wait for a child process.
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: {name: 'main', include: ['test/**/*.test.ts', 'plugins/*/test/**/*.test.ts'], exclude: [LIVE]},
      },
      {
        extends: true,
        test: {
          name: 'live',
          include: [`test/${LIVE}`, `plugins/*/test/${LIVE}`],
          testTimeout: 900_000,
          hookTimeout: 1_800_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
