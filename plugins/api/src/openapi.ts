import * as z from 'zod/mini';
import {hasBody, type Route} from './route.ts';
import {IDEMPOTENCY_HEADER} from './runs/idempotency.ts';

const schemaOf = (shape: Route['input']) => z.toJSONSchema(z.object(shape), {io: 'input'});
const json = (schema: object) => ({'application/json': {schema}});

function operationOf(route: Route) {
  const {path, summary, needsKey, streams, status = 200} = route;
  const {$schema, ...input} = schemaOf(route.input);
  const inQuery = Object.entries(hasBody(route) ? {} : (input.properties ?? {}));
  const content = {
    ...(streams !== 'always' && json({type: 'object'})),
    ...(streams && {'text/event-stream': {schema: {type: 'string'}}}),
  };
  return {
    summary,
    description: needsKey ? "Takes the server's key." : "Takes the server's key or a limited token.",
    parameters: [
      ...(path.includes(':id') ? [{name: 'id', in: 'path', required: true, schema: {type: 'string'}}] : []),
      ...(route.startsRun ? [{name: IDEMPOTENCY_HEADER, in: 'header', schema: {type: 'string', maxLength: 255}}] : []),
      ...inQuery.map(([name, schema]) => ({
        name,
        in: 'query',
        required: Boolean(input.required?.includes(name)),
        schema,
      })),
    ],
    ...(hasBody(route) && {requestBody: {required: Boolean(input.required?.length), content: json(input)}}),
    responses: {
      [status]: {description: 'Success', content},
      default: {description: 'Failure', content: json({$ref: '#/components/schemas/Failure'})},
    },
  };
}

/** The OpenAPI document, made from the schemas that check the requests. */
export function describeRoutes(routes: readonly Route[], version: string) {
  const paths: Record<string, object> = {
    '/health': {get: {summary: 'Whether the server is up', security: [], responses: {200: {description: 'Up'}}}},
  };
  for (const route of routes) {
    const path = route.path.replace(':id', '{id}');
    paths[path] = {...paths[path], [route.method.toLowerCase()]: operationOf(route)};
  }
  const error = z.object({code: z.string(), message: z.string(), suggestion: z.nullable(z.string())});
  return {
    openapi: '3.1.0',
    info: {title: 'Hermes', version},
    security: [{token: []}],
    paths,
    components: {securitySchemes: {token: {type: 'http', scheme: 'bearer'}}, schemas: {Failure: schemaOf({error})}},
  };
}
