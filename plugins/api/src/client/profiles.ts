import {describeError} from 'hermes/shared';
import * as z from 'zod/mini';
import type {Agent} from '../agent.ts';
import {renameProfileIn} from '../database.ts';
import {name, route} from '../route.ts';
import {type Place, place, placeOf, updateDocument} from './place.ts';
import {listTools} from './tools.ts';

export const catalogOf = ({api}: Agent) => api.service('model-catalog');

/** A profile whose files are broken has no model either, and the panel should say why. */
const modelOf = ({agent}: Place) =>
  agent().then(
    (started) => started.model(),
    (error) => ({model: null, modelError: {...describeError(error), code: 'model_unavailable'}}),
  );

export const profileRoutes = [
  route({
    method: 'GET',
    path: '/runtime/status',
    summary: "The profile, its model and the token's rights",
    input: place,
    async handle(input, call) {
      const {server, caller} = call;
      const here = await placeOf(call, input);
      const can = {editMemory: caller.mayEdit('memory'), editSkills: caller.mayEdit('skills'), manage: !caller.grant};
      return {
        version: server.version,
        profile: here.profile,
        documentId: here.documentId,
        ...(await modelOf(here)),
        can,
      };
    },
  }),
  route({
    method: 'GET',
    path: '/models',
    summary: 'The models that a run may use',
    input: place,
    async handle(input, call) {
      const agent = await (await placeOf(call, input)).agent();
      const {model: current} = await agent.model();
      const groups = call.caller.grant ? [] : await (await catalogOf(agent)).list({offline: true});
      const others = groups
        .flatMap(({provider, models}) => models.map(({name}) => ({provider, name})))
        .filter(({provider, name}) => provider !== current?.provider || name !== current.name);
      return {current, models: current ? [current, ...others] : others};
    },
  }),
  route({
    method: 'GET',
    path: '/settings',
    summary: "A profile's model, providers and tools, with the commands that change them",
    input: place,
    async handle(input, call) {
      const here = await placeOf(call, input);
      const model = await modelOf(here);
      const providers = (await catalogOf(await here.agent())).providers().map(({name, isReady, definition}) => ({
        name,
        configured: isReady,
        keyVariable: definition.keyVariables?.[0] ?? null,
      }));
      const hermes = `hermes -p ${here.profile}`;
      const commands = {
        profile: 'hermes profile create NAME',
        model: `${hermes} model`,
        providers: `${hermes} config set KEY_VARIABLE KEY`,
        tools: `${hermes} tools enable NAME`,
      };
      return {profile: here.profile, ...model, providers, tools: await listTools(call, here), commands};
    },
  }),
  route({
    method: 'GET',
    path: '/profiles',
    summary: 'List profiles',
    input: {documentId: place.documentId},
    async handle(input, call) {
      const {profile: active, profiles} = await placeOf(call, input);
      return {active, profiles: profiles.map((name) => ({name, active: name === active}))};
    },
  }),
  route({
    method: 'GET',
    path: '/profiles/:id',
    summary: 'Show a profile',
    input: {},
    async handle(_, call) {
      const here = await placeOf(call, {profile: call.id});
      return {name: here.profile, ...(await modelOf(here))};
    },
  }),
  route({
    method: 'PUT',
    path: '/profiles/active',
    summary: "Choose a document's profile",
    input: {...place, profile: name},
    async handle(input, call) {
      const {documentId, profile} = await placeOf(call, input);
      await updateDocument(call.server.db, documentId, {profile, session_id: null});
      return {active: profile};
    },
  }),
  route({
    method: 'POST',
    path: '/profiles',
    summary: 'Create a profile',
    needsKey: true,
    input: {name, cloneFrom: z.optional(name)},
    handle: async ({name, cloneFrom}, {server}) => ({name: await server.host.createProfile(name, cloneFrom)}),
  }),
  route({
    method: 'POST',
    path: '/profiles/:id/rename',
    summary: 'Rename a profile',
    needsKey: true,
    input: {name},
    async handle(input, call) {
      const {agents, host, db} = call.server;
      const {profile} = await placeOf(call, {profile: call.id});
      await agents.drop(profile);
      const name = await host.renameProfile(profile, input.name);
      await renameProfileIn(db, profile, name);
      return {name};
    },
  }),
];
