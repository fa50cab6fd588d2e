// Where a new skill goes: into one agent's root, or for several into `.agents/skills`, with links where they are needed.
import path from 'node:path';
import { copiesOf } from '../../catalog/rows.ts';
import { type LibraryView, readView } from '../../catalog/view.ts';
import { isPresent } from '../../changes/atomic.ts';
import { shortPath } from '../../model/environment.ts';
import type { FolderContent, PlannedMove } from '../../model/plan.ts';
import { ok, type Refusal, type Result, refuse } from '../../model/result.ts';
import { listedInFull } from '../../model/wording.ts';
import { PlanScanner } from '../../scan/planned.ts';
import { chooseRoot, nameOfRoot, type RootChoice, resolveRoot, rootsByRealPath } from './locations.ts';

const SHARED_ROOT = path.join('.agents', 'skills');

/** The agents that should get a skill. `areSeveral` holds even where the user asked for all and has only one. */
export interface Receivers {
  views: readonly LibraryView[];
  areSeveral: boolean;
}

/** A root that gets an entry for each skill. */
interface Place {
  root: string;
  realRoot: string;
  /** `scope:source`. */
  name: string;
  /** Where it gets links and not copies: the way from it to the real copies. */
  linksTo?: string;
  /** The agents that get the skill through this entry. */
  readers: LibraryView[];
}

export interface Placement {
  /** The first gets the real copy. */
  places: [Place, ...Place[]];
  notes: string[];
}

/** Why an agent would pass over a root that it reads. */
function checkRoot(view: LibraryView, { realRoot }: Place): Result<unknown> {
  const root = view.host.roots(view.env).find((each) => each.path === rootsByRealPath(view).get(realRoot));
  const chosen = root && chooseRoot(view, { root: nameOfRoot(root) });
  return chosen && !chosen.ok && chosen.reason === 'ignored_root' ? chosen : ok(undefined);
}

export function choosePlaces({ views, areSeveral }: Receivers, choice: RootChoice): Result<Placement> {
  const placeAt = (root: string, name: string, ...readers: LibraryView[]): Place => ({
    root,
    realRoot: resolveRoot(root),
    name,
    readers,
  });
  const first = views[0] as LibraryView;
  if (!areSeveral) {
    const root = chooseRoot(first, choice);
    return root.ok ? ok({ places: [placeAt(root.value.path, nameOfRoot(root.value), first)], notes: [] }) : root;
  }
  const scope = (choice.root ?? choice.scope ?? 'user').replace(/:agents$/, '');
  if (scope !== 'user' && scope !== 'project')
    return refuse('usage', `For several agents, a skill goes to user:agents or project:agents, and not to "${scope}".`);
  const base = scope === 'user' ? first.env.home : first.env.project;
  if (base === undefined) return refuse('no_root', 'There is no project here.');
  const places: Placement['places'] = [placeAt(path.join(base, SHARED_ROOT), `${scope}:agents`)];
  const refusals: Refusal[] = [];
  for (const view of views) {
    const followsLinks = view.host.abilities.links === true;
    const read = places.find(
      ({ realRoot, linksTo }) => rootsByRealPath(view).has(realRoot) && (followsLinks || !linksTo),
    );
    const usable = read && checkRoot(view, read);
    const own = usable?.ok ? undefined : chooseRoot(view, { scope });
    if (!own) read?.readers.push(view);
    else if (!own.ok) refusals.push(own);
    else {
      const place = placeAt(own.value.path, nameOfRoot(own.value), view);
      // A link is followed from the folder in which it really lies.
      const linksTo = path.relative(place.realRoot, path.join(resolveRoot(base), SHARED_ROOT));
      // The shared root may be a link to this one, which the agent then reads under its own name.
      const same = places.find(({ realRoot }) => realRoot === place.realRoot);
      if (same) same.readers.push(view);
      else places.push(followsLinks ? { ...place, linksTo } : place);
    }
  }
  const [refusal] = refusals;
  return refusal && refusals.length === views.length
    ? refusal
    : ok({ places, notes: refusals.map((each) => each.message) });
}

/** One skill on its way in. */
export interface Arrival {
  name: string;
  /** The name in its file, which is what counts for some agents. */
  declaredName?: string;
  content: FolderContent;
  places: readonly Place[];
}

export const refOf = ({ name, places }: Arrival) => `${places[0]?.name}:${name}`;

export function checkFree({ env }: LibraryView, name: string, places: readonly Place[]): Result<unknown> {
  const taken = places.map(({ root }) => path.join(root, name)).find(isPresent);
  return taken ? refuse('exists', `${shortPath(env, taken)} exists, and skilltop overwrites nothing.`) : ok(undefined);
}

export const movesFor = ({ name, content, places }: Arrival): PlannedMove[] =>
  places.map(({ root, linksTo }) => ({
    kind: 'create',
    path: path.join(root, name),
    content: linksTo === undefined ? content : { linkTo: path.join(linksTo, name) },
  }));

export function describeNamesakes({ views }: Receivers, arrivals: readonly Arrival[]): string[] {
  const ids = arrivals.flatMap(({ name, declaredName }) => [name, declaredName ?? name]);
  return views.flatMap((view) => {
    const refs = [...new Set(ids.flatMap((id) => copiesOf(view, id).map(({ key }) => key)))];
    const which = arrivals.length > 1 ? 'some of these names' : 'that name';
    return refs.length > 0 ? `${view.host.label} has ${which} already, as ${listedInFull(refs)}.` : [];
  });
}

/** An agent's view once these skills are there, each with a folder that holds its files now. */
export async function foretell(
  view: LibraryView,
  arrivals: readonly (Arrival & { unpack(): string; placement: Placement })[],
): Promise<LibraryView | undefined> {
  const folders = arrivals.flatMap(({ name, unpack, places, placement }) =>
    places.flatMap(({ realRoot, linksTo }) => {
      const root = rootsByRealPath(view).get(realRoot);
      if (root === undefined) return [];
      const [entry, target] = [path.join(realRoot, name), path.join(placement.places[0].realRoot, name)];
      return { path: path.join(root, name), entry, source: unpack(), isLink: linksTo !== undefined, target };
    }),
  );
  if (folders.length === 0) return undefined;
  return readView(view, await view.host.discover(view.env, new PlanScanner(view.env, folders), 'head'));
}
