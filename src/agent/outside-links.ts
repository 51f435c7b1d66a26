import {lstatSync, readlinkSync} from 'node:fs';
import {basename, dirname, isAbsolute, join, sep} from 'node:path';
import {isInside} from '../kit/files.ts';
import {runGit} from '../kit/git.ts';

/** The symbolic links that lead from an absolute path to its file, which must exist. */
function linksOnTheWay(path: string): string[] {
  const links: string[] = [];
  const names = path.split(sep);
  let reached: string = sep;
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    const next = join(reached, name);
    if (!lstatSync(next).isSymbolicLink()) {
      reached = next;
      continue;
    }
    links.push(next);
    const target = readlinkSync(next);
    if (isAbsolute(target)) reached = sep;
    names.unshift(...target.split(sep));
  }
  return links;
}

async function isUntracked(link: string, env: Record<string, string>): Promise<boolean> {
  const args = ['ls-files', '--', `:(literal,icase)${basename(link)}`];
  const {exitCode, stdout} = await runGit(args, {cwd: dirname(link), env, timeoutMs: 10_000});
  return exitCode === 0 && stdout.length === 0;
}

/**
 * Whether git can vouch that the user made the links by which `path` leaves the project. Outside a repository it
 * cannot: they may have come in an archive.
 */
export async function isUsersOwnLink(path: string, project: string, env: Record<string, string>): Promise<boolean> {
  try {
    const links = linksOnTheWay(path).filter((link) => isInside(project, link));
    return (await Promise.all(links.map((link) => isUntracked(link, env)))).every(Boolean);
  } catch {
    return false;
  }
}
