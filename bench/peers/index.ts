import {backlog} from './backlog.ts';
import {codex} from './codex.ts';
import {hermesAgent} from './hermes-agent.ts';
import {opencode} from './opencode.ts';
import {pi} from './pi.ts';

export type {Contender} from './contender.ts';
export {hermes} from './hermes.ts';
export {isIsolated, requireNamespaces, rerunIsolated} from './namespace.ts';
export {prepare} from './prepare.ts';

export const PEERS = [hermesAgent, pi, codex, opencode, backlog];
