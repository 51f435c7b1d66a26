import {Authorship, type OthersWork, type Span} from '../tools/permissions/git/authorship.ts';
import type {RunScope} from './run-scope.ts';
import type {Session} from './session.ts';

const SPANS = 'authorship.spans';
const OTHERS_WORK = 'authorship.others_work';

const bySession = new WeakMap<Session, Authorship>();

const stored = <T>({entries}: Session, key: string) =>
  entries.flatMap((entry) => (entry.kind === 'data' && entry.key === key ? [entry.value as T] : []));

/** What a session and its children have changed in git repositories, also before it was resumed. */
export function authorshipOf({root}: Session): Authorship {
  const authorship =
    bySession.get(root) ??
    new Authorship(stored<Span[]>(root, SPANS).flat(), {...stored<OthersWork>(root, OTHERS_WORK).at(-1)});
  bySession.set(root, authorship);
  return authorship;
}

/** The same for a run that is about to change something. What it learns is saved with the session when it ends. */
export function authorshipToUpdate(run: RunScope): Authorship {
  const {root} = run.session;
  const authorship = authorshipOf(root);
  if (run.atEnd) return authorship;
  const firstSpan = authorship.spans.length;
  authorship.startTurn();
  run.atEnd = async () => {
    if (!authorship.hasSeenRepository) return;
    const othersWork = {...authorship.othersWork};
    const isSaved = JSON.stringify(stored(root, OTHERS_WORK).at(-1) ?? {}) === JSON.stringify(othersWork);
    await root.append(
      {kind: 'data', key: SPANS, value: authorship.spans.slice(firstSpan)},
      ...(isSaved ? [] : [{kind: 'data', key: OTHERS_WORK, value: othersWork} as const]),
    );
  };
  return authorship;
}
