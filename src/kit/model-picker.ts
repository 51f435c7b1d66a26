import {UsageError} from '../protocol/errors.ts';
import {ask, canAsk} from './prompts.ts';
import type {ModelCatalog} from './providers.ts';
import {inert} from './text.ts';

/** Lets a person at a terminal search the catalog. Resolves with text for `ModelCatalog.resolve`. */
export async function pickModel(catalog: ModelCatalog, warn: (problem: string) => void): Promise<string> {
  if (!canAsk()) {
    throw new UsageError('usage', 'No model is named, and there is no terminal to pick one on.', {
      suggestion: 'Give PROVIDER/MODEL; `hermes model list` shows them.',
    });
  }
  const {choices, problems} = await catalog.choices({});
  for (const problem of problems) warn(problem);
  if (choices.length === 0) {
    throw new UsageError('model_not_configured', 'No provider has a model to offer.', {
      suggestion: 'Run: hermes setup',
    });
  }
  return ask(({search, Separator}, streams) => {
    const source = (typed = '') => {
      const words = typed.toLowerCase().split(/\s+/);
      const found = choices.filter(({value, label}) =>
        words.every((word) => `${value} ${label}`.toLowerCase().includes(word)),
      );
      if (found.length === 0) return [{value: typed, name: `Use "${inert(typed)}"`}];
      return found.flatMap(({value, label, description = '', group = ''}, index) => [
        ...(group === found[index - 1]?.group ? [] : [new Separator(inert(group))]),
        {value, name: inert(label), short: inert(value), description: inert(description)},
      ]);
    };
    return search({message: 'Model (type to search)', source, pageSize: 15}, streams);
  });
}
