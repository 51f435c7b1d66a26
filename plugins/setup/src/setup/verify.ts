import {inert, type Model, type ObtainOptions, type PluginApi, withSpinner} from 'hermes/kit';
import {tryModel} from '../try-model.ts';
import {EMBEDDED} from './plan.ts';

export interface Context {
  api: PluginApi;
  /** Agrees to downloads in advance. */
  yes: boolean;
  isInteractive: boolean;
  signal: AbortSignal;
}

interface LocalModels {
  prepare(name: string, options: Omit<ObtainOptions, 'profile' | 'purpose'>): Promise<void>;
}

export const tell = (text: string) => void process.stderr.write(`${inert(text)}\n`);

/** Fetches an embedded model, and makes sure with a real request that the model answers. */
export async function verify({api, yes, isInteractive, signal}: Context, model: Model): Promise<void> {
  if (model.provider === EMBEDDED) {
    const local = await api.service<LocalModels>('local-models');
    await local?.prepare(model.name, {yes, signal, report: tell, mayAsk: isInteractive});
  }
  await withSpinner(`Testing ${model.name}…`, () => tryModel(model, signal));
  tell(`${model.name} answers.`);
}
