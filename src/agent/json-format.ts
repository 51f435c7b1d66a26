import {Ajv, type ValidateFunction} from 'ajv';
import {Ajv2019} from 'ajv/dist/2019.js';
import {Ajv2020} from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import {errorMessage, UsageError} from '../protocol/errors.ts';
import {jsonExcess} from '../protocol/json-limits.ts';
import type {JsonSchema} from '../protocol/messages.ts';
import type {AnswerFormat} from './answer-check.ts';

const MAX_PROBLEMS_SHOWN = 5;
/** Compiling more than this takes many seconds. */
const MAX_SCHEMA_VALUES = 20_000;

function compile({$schema, ...schema}: JsonSchema): ValidateFunction {
  const excess = jsonExcess(schema, MAX_SCHEMA_VALUES);
  if (excess) throw new UsageError('invalid_schema', `The output schema ${excess}.`);
  const draft = String($schema);
  const isOld = /draft-0\d/.test(draft) || ($schema === undefined && JSON.stringify(schema).includes('"items":['));
  const Validator = isOld ? Ajv : draft.includes('2019-09') ? Ajv2019 : Ajv2020;
  const ajv = new Validator({strict: false, allErrors: true, logger: false});
  addFormats(ajv);
  try {
    // With `$async`, validation would return a promise, which always looks like success.
    return ajv.compile({...schema, $async: false});
  } catch (error) {
    throw new UsageError('invalid_schema', `The output schema is not a valid JSON Schema: ${errorMessage(error)}`);
  }
}

function isValid(validate: ValidateFunction, value: unknown): boolean {
  try {
    return validate(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new UsageError('invalid_schema', 'The output schema refers to itself without end.');
  }
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Models like to put JSON in a code fence, often between two polite sentences. */
function extract(reply: string): string {
  if (isJson(reply)) return reply.trim();
  const [, fenced, , second] = reply.split(/^```\w*[ \t\r]*$/m);
  return (fenced !== undefined && second === undefined ? fenced : reply).trim();
}

export function jsonFormat(schema: JsonSchema): AnswerFormat {
  const validate = compile(schema);
  return {
    instruction: `Your final answer must be only JSON that is valid under this JSON Schema:\n${JSON.stringify(schema)}`,
    extract,
    problem(answer) {
      if (!isJson(answer)) return 'it is not JSON';
      const value = JSON.parse(answer);
      const excess = jsonExcess(value);
      if (excess) return `it ${excess}`;
      if (isValid(validate, value)) return undefined;
      return (validate.errors ?? [])
        .slice(0, MAX_PROBLEMS_SHOWN)
        .map(({instancePath, message, params}) => {
          const detail = params.additionalProperty ?? params.allowedValues;
          return `${instancePath || 'the top level'} ${message}${detail ? ` (${JSON.stringify(detail)})` : ''}`;
        })
        .join('; ');
    },
  };
}
