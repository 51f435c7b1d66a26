import {ask, type ListedModel} from 'hermes/kit';
import {errorMessage, oneLine} from 'hermes/shared';
import {cleanKey} from '../keys.ts';

export interface Option<T> {
  name: string;
  value: T;
}

const shown = <T>({name, value}: Option<T>) => ({name: oneLine(name, 120), value});

export const choose = <T>(message: string, options: Option<T>[], signal: AbortSignal) =>
  ask(({select}, streams) => select({message, choices: options.map(shown), pageSize: 12}, {...streams, signal}));

export async function askText(message: string, initial: string | undefined, signal: AbortSignal): Promise<string> {
  const validate = (text: string) => text.trim() !== '' || 'This cannot be empty.';
  const config = {message, validate, ...(initial && {default: initial})};
  return (await ask(({input}, streams) => input(config, {...streams, signal}))).trim();
}

/** Undefined when the user leaves it empty. A rejected key is asked for anew, since a hidden one cannot be corrected. */
export async function askKey(message: string, signal: AbortSignal): Promise<string | undefined> {
  const typed = await ask(({password}, streams) => password({message, mask: '*'}, {...streams, signal}));
  try {
    return cleanKey(typed) || undefined;
  } catch (error) {
    process.stderr.write(`${errorMessage(error)}\n`);
    return askKey(message, signal);
  }
}

/** The recommended models come first. Typing filters the list, or names a model that is not on it. */
export function askModel(listed: readonly ListedModel[], recommended: readonly string[], signal: AbortSignal) {
  const served = listed.map(({name}) => name);
  const favoured = recommended.filter((name) => served.length === 0 || served.includes(name));
  const names = [...new Set([...favoured, ...served])];
  if (names.length === 0) return askText("The model's name:", undefined, signal);
  const source = (typed = '') => {
    const term = typed.trim();
    const options = names
      .filter((name) => name.toLowerCase().includes(term.toLowerCase()))
      .sort((a, b) => Number(b === term) - Number(a === term))
      .map((name) => ({name: name === favoured[0] ? `${name} (recommended)` : name, value: name}));
    if (term && !names.includes(term)) options.push({name: `Use "${term}"`, value: term});
    return options.map(shown);
  };
  return ask(({search}, streams) =>
    search({message: 'Which model? Type to filter.', source, pageSize: 10}, {...streams, signal}),
  );
}
