// The process that runs one speech model. ONNX Runtime blocks its thread, and the chat must not wait for it.
import {createRequire} from 'node:module';
import {join} from 'node:path';
import {lazy} from 'hermes/shared';
import type {Answer, EngineModel, Job} from './engine/client.ts';
import {loadPiper} from './engine/piper.ts';
import {loadWhisper} from './engine/whisper.ts';

async function load(model: EngineModel): Promise<(input: never) => Promise<unknown>> {
  const library = createRequire(join(model.packages, 'package.json'));
  const onnx = library('onnxruntime-node');
  if (model.kind === 'whisper') return loadWhisper(onnx, model.files);
  return loadPiper(onnx, model.files, () => library('phonemizer'));
}

const loaded = lazy(() => load(JSON.parse(process.argv[2] ?? '')));
let queue = Promise.resolve();

async function answer({id, input}: Job): Promise<Answer> {
  try {
    const run = await loaded();
    return {id, output: input === undefined ? undefined : await run(input as never)};
  } catch (error) {
    return {id, error: error instanceof Error ? error.message : String(error)};
  }
}

process.on('message', (job: Job) => {
  queue = queue.then(async () => void process.send?.(await answer(job)));
});
process.on('disconnect', () => process.exit());
