import {existsSync} from 'node:fs';
import {homedir} from 'node:os';
import {join} from 'node:path';
import {type HomeMove, type MoveHook, readTextIfExists, writeFileAtomic} from 'hermes/kit';
import {parseHook} from '../config.ts';
import type {Approval} from '../consent.ts';
import {fingerprint, scriptsOf} from '../scripts.ts';

/** A hook whose command has only followed its script to a new place stays approved, or a guard would stop. */
const moveApprovals: MoveHook = (move) => {
  const path = join(move.folder, 'shell-hooks-allowlist.json');
  let file: {approvals: Approval[]};
  try {
    file = JSON.parse(readTextIfExists(path) ?? '');
    if (file.approvals.every(({command}) => move.movePaths(command) === command)) return;
  } catch {
    // A list that is missing or damaged approves nothing, here or there.
    return;
  }
  const approvals = file.approvals.map((approval) => {
    const command = move.movePaths(approval.command);
    if (command === approval.command) return approval;
    const sha256 = movedFingerprint(move, approval, command);
    if (sha256) return {...approval, command, sha256};
    move.warn(`The hook ${command} has a new path. Approve it again with \`hermes -p ${move.to.name} hooks approve\`.`);
    return approval;
  });
  writeFileAtomic(path, `${JSON.stringify({...file, approvals}, null, 2)}\n`);
};

export default moveApprovals;

/** Undefined unless the scripts of the new command hold exactly what was approved. */
function movedFingerprint({folder, to}: HomeMove, approval: Approval, command: string): string | undefined {
  try {
    const hook = parseHook(approval.event, {command}, homedir());
    // The files of an import or a clone are not in their place yet.
    const [program = '', ...args] = hook.argv.map((word) => {
      const waiting = word.replaceAll(`${to.home}/`, `${folder}/`);
      return existsSync(word) && !existsSync(waiting) ? word : waiting;
    });
    const place = {cwd: process.cwd(), env: {PATH: process.env.PATH ?? '', HOME: homedir()}};
    const scripts = scriptsOf({...hook, argv: [program, ...args]}, place);
    const isSame = fingerprint({...hook, command: approval.command}, scripts) === approval.sha256;
    return isSame ? fingerprint(hook, scripts) : undefined;
  } catch {
    return undefined;
  }
}
