import {type ContextFile, type OutsideLink, readContextFiles} from '../agent/context-files.ts';
import type {FileProfile} from '../config/profile.ts';
import type {TrustRequest} from '../config/trust.ts';
import {projectRoot} from '../kit/project.ts';
import type {Session} from './session.ts';

const ANSWER_SECONDS = 300;

/** Undefined for a link that the user made, which needs no consent. */
async function linkRequest({path, target, project}: OutsideLink, profile: FileProfile) {
  const {isUsersOwnLink} = await import('../agent/outside-links.ts');
  if (await isUsersOwnLink(path, project, profile.childEnv([]))) return undefined;
  return {
    file: path,
    terms: `link to ${target}`,
    description: `send ${target} to the model, since ${path} links to it`,
  };
}

/** All that the project in a folder asks for, answered or not. A new kind of request joins the question here. */
export async function trustRequests(cwd: string, profile: FileProfile): Promise<TrustRequest[]> {
  const requests: (TrustRequest | undefined)[] = [profile.keysRequest(cwd)];
  const mayFollow = async (link: OutsideLink) => {
    const request = await linkRequest(link, profile);
    requests.push(request);
    return !request;
  };
  await readContextFiles(cwd, {mayFollow, warn() {}});
  return requests.filter((request) => request !== undefined);
}

/** The one trust question, in the same words on every surface. */
export function trustQuestion(cwd: string, requests: readonly TrustRequest[]): string {
  const lines = requests.map(({description}) => `- ${description}.`);
  return [`The project in ${projectRoot(cwd)} asks Hermes to:`, ...lines, 'Do you trust this project?'].join('\n');
}

/** Asks about everything that is still open, when `request` is among it and there is someone to ask. */
async function isTrusted(session: Session, request: TrustRequest): Promise<boolean> {
  const {cwd, interactive} = session.setup;
  const profile = session.services.profile as FileProfile;
  const {trust} = profile;
  if (interactive && trust.answerTo(request) === undefined) {
    const open = (await trustRequests(cwd, profile)).filter((other) => trust.answerTo(other) === undefined);
    const message = trustQuestion(cwd, open);
    const answer = await session.ask({kind: 'confirm', message, timeout_seconds: ANSWER_SECONDS});
    if (answer !== undefined) await trust.record(open, answer === 'yes');
  }
  return trust.answerTo(request) === true;
}

/** The project's instructions, less those from outside it that the user has not agreed to. */
export function readProjectInstructions(session: Session): Promise<ContextFile[]> {
  const warn = (text: string) => session.notice('warning', 'prompt', text);
  const mayFollow = async (link: OutsideLink) => {
    const request = await linkRequest(link, session.services.profile as FileProfile);
    if (!request || (await isTrusted(session, request))) return true;
    const remedy = 'To follow the link, run `hermes trust` or pass --trust-project.';
    warn(`${link.path} is left out of the prompt: it links to ${link.target}, outside the project. ${remedy}`);
    return false;
  };
  return readContextFiles(session.setup.cwd, {mayFollow, warn});
}
