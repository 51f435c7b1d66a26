import {errorMessage} from 'hermes/shared';
import * as z from 'zod/mini';
import {type Agent, HOST_TOOLSET} from '../agent.ts';
import {listAudit} from '../audit.ts';
import {camelKeys} from '../keys.ts';
import {type Call, invalid, limit, name, route} from '../route.ts';
import {hostTool} from '../runs/host-tools.ts';
import {liveRunOf} from '../runs/requests.ts';
import {type Place, place, placeOf, updateDocument} from './place.ts';

const MAX_TOOLS = 64;
const MAX_TOOLS_LENGTH = 100_000;

/** Only a session knows which tools it gets, so one is opened and dropped. */
async function whyUnavailable(agent: Agent, toolsets: string[] | undefined): Promise<(tool: string) => string | null> {
  try {
    const id = await agent.create({source: 'api', interactive: true, toolsets});
    const offered = agent.api.session(id)?.tools;
    await agent.release(id, {keep: false});
    return (tool) => (offered?.includes(tool) ? null : 'It is switched off in this profile, or lacks what it needs.');
  } catch (error) {
    return () => errorMessage(error);
  }
}

export async function listTools({server, caller}: Call, {agent, hostTools, documentId, profiles}: Place) {
  const isHostAllowed = caller.hasToolsets([HOST_TOOLSET]);
  const fromPage = hostTools.map(({name, description, access, scope, unavailableReason = null}) => ({
    name,
    description,
    toolset: HOST_TOOLSET,
    access,
    scope,
    permission: !isHostAllowed ? 'deny' : access === 'read' ? 'allow' : 'ask',
    unavailableReason: isHostAllowed ? unavailableReason : `The token lacks the toolset ${HOST_TOOLSET}.`,
  }));
  const {tools} = await (await agent()).request('tools.list', {});
  const granted = tools.filter(({toolset}) => caller.hasToolsets([toolset]));
  const reasonFor = granted.length > 0 ? await whyUnavailable(await agent(), caller.grant?.toolsets) : () => null;
  const fromPlugins = granted.map(({name, description, toolset, read_only}) => ({
    name,
    description,
    toolset,
    access: read_only ? 'read' : 'write',
    scope: toolset,
    permission: read_only ? 'allow' : 'policy',
    unavailableReason: reasonFor(name),
  }));
  return Promise.all(
    [...fromPage, ...fromPlugins].map(async (tool) => {
      const [last] = await listAudit(server.db, {documentId, profiles, tool: tool.name, limit: 1});
      return {...tool, available: !tool.unavailableReason, lastCall: last ? camelKeys(last) : null};
    }),
  );
}

export const toolRoutes = [
  route({
    method: 'GET',
    path: '/tools',
    summary: "List the tools of a document's runs",
    input: {...place, scope: z.optional(name)},
    async handle({scope, ...input}, call) {
      const tools = await listTools(call, await placeOf(call, input));
      return {tools: tools.filter((tool) => !scope || tool.toolset === scope || tool.scope === scope)};
    },
  }),
  route({
    method: 'PUT',
    path: '/tools',
    summary: "Register a document's host tools",
    input: {...place, tools: z.array(hostTool).check(z.maxLength(MAX_TOOLS))},
    async handle({tools, ...input}, call) {
      const here = await placeOf(call, input);
      const json = JSON.stringify(tools);
      if (json.length > MAX_TOOLS_LENGTH) throw invalid(`The tools take more than ${MAX_TOOLS_LENGTH} characters.`);
      const taken = new Set((await (await here.agent()).request('tools.list', {})).tools.map(({name}) => name));
      for (const {name} of tools) {
        if (taken.has(name)) throw invalid(`There is a tool named ${name} already.`);
        taken.add(name);
      }
      await updateDocument(call.server.db, here.documentId, {tools: json});
      return {tools: await listTools(call, {...here, hostTools: tools})};
    },
  }),
  route({
    method: 'POST',
    path: '/run/:id/tool-claim',
    summary: 'Take a call of a host tool',
    input: {toolCallId: name},
    handle: async ({toolCallId}, call) => ({claimed: (await liveRunOf(call))?.hostCalls.claim(toolCallId) ?? false}),
  }),
  route({
    method: 'POST',
    path: '/run/:id/tool-result',
    summary: 'Give the result of a host tool',
    input: {
      toolCallId: name,
      output: z.optional(z.string()),
      error: z.optional(z.string()),
      unavailable: z.optional(z.boolean()),
    },
    async handle({toolCallId, ...result}, call) {
      if ((result.output === undefined) === (result.error === undefined)) throw invalid('Give either output or error.');
      return {accepted: (await liveRunOf(call))?.hostCalls.settle(toolCallId, result) ?? false};
    },
  }),
  route({
    method: 'GET',
    path: '/audit',
    summary: "List a document's tool calls",
    input: {documentId: place.documentId, sessionId: z.optional(name), limit},
    async handle({sessionId, limit = 50, ...input}, call) {
      const {documentId, profiles} = await placeOf(call, input);
      return {entries: (await listAudit(call.server.db, {documentId, profiles, sessionId, limit})).map(camelKeys)};
    },
  }),
];
