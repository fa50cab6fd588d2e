// The change that uses a profile, for one agent or several.

import type { LibraryView } from '../catalog/view.ts';
import { readFileDigest } from '../disk/files.ts';
import { aboutHost } from '../features/agents/switch.ts';
import { findConfigFiles } from '../features/config/config.ts';
import type { ConfigFile } from '../features/config/types.ts';
import type { Route } from '../features/profiles/switches.ts';
import { applyPlan } from '../hosts/apply.ts';
import { memoizeLast } from '../model/collections.ts';
import type { JobOptions } from '../model/job.ts';
import type { Plan } from '../model/plan.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { counted, listed, listedInFull } from '../model/wording.ts';
import type { Library } from './library.ts';
import { ownerOfChange, type PreparedChange } from './plans.ts';
import { type ForAgents, findActive, findProfile, openProfiles, profilesIn, tryProfile, viewWith } from './profiles.ts';

/** The switches of a profile for each of these agents, as a part of any change. */
export function prepareSwitches(
  library: Library,
  { files, views }: { files: readonly ConfigFile[]; views: readonly LibraryView[] },
  { name, layer }: { name: string; layer?: string },
) {
  const profile = findProfile(files, name);
  if (!profile.ok) return profile;
  const about = ({ host }: LibraryView, text: string) => (views.length > 1 ? aboutHost(host, text) : text);
  const routes: (Route & { view: LibraryView; missing: string[] })[] = [];
  for (const view of views) {
    const tried = tryProfile(library, view, files, profile.value, layer);
    if (!tried.ok) return refuse(tried.reason, `Nothing was changed. ${about(view, tried.message)}`, tried.remedy);
    routes.push(tried.value);
  }
  const nowhere = (routes[0]?.missing ?? []).filter((text) => routes.every(({ missing }) => missing.includes(text)));
  const notInstalled = (items: readonly string[], where = '') =>
    items.length > 0 ? [{ message: `Not installed${where}, and left out: ${listed(items, 20)}.` }] : [];
  const unmet = [
    ...notInstalled(nowhere),
    ...routes.flatMap(({ view, ...route }) => [
      ...notInstalled(
        route.missing.filter((text) => !nowhere.includes(text)),
        ` for ${view.host.label}`,
      ),
      ...route.unmet.map(({ message, remedy }) => ({ message: about(view, message), remedy })),
    ]),
  ];
  const labels = views.map(({ host }) => host.label);
  const whom =
    labels.length > 1 ? ` for ${labels.length > 2 ? counted(labels.length, 'agent') : listedInFull(labels)}` : '';

  async function plan(): Promise<Result<Plan>> {
    const parts: Plan[] = [];
    for (const { view, intent } of routes) {
      const part = intent && (await view.host.plan(view.env, view.discovery, intent));
      if (part?.ok === false)
        return refuse(part.reason, `Nothing was changed. ${about(view, part.message)}`, part.remedy);
      if (!part) continue;
      const { notes, edits } = part.value;
      const owned = edits.map((edit) => ({ ...edit, host: view.host.id }));
      parts.push({ ...part.value, notes: notes.map((note) => about(view, note)), edits: owned });
    }
    const isSoAlready = parts.length === 0 && routes.every((route) => route.unmet.length === 0);
    return ok({
      action: 'use-profile',
      subject: `the profile ${name}${whom}`,
      refs: [...new Set(parts.flatMap(({ refs }) => refs))],
      notes: isSoAlready ? [`The settings agree with the profile ${name}.`] : parts.flatMap(({ notes }) => notes),
      edits: parts.flatMap(({ edits }) => edits),
    });
  }
  function simulate({ host }: LibraryView): LibraryView | undefined {
    const route = routes.find(({ view }) => view.host === host);
    return route && viewWith(route.view, route);
  }
  return ok({
    plan,
    simulate,
    unmet,
    profile: { name, missing: nowhere },
    switches: routes.some(({ intent }) => intent),
  });
}

export interface UseProfileRequest extends ForAgents {
  kind: 'use-profile';
  name: string;
  layer?: string;
  /** The same change saves what was on as a profile of this name. */
  saveAs?: string;
}

export async function prepareUse(
  library: Library,
  request: UseProfileRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  const opened = await openProfiles(library, request, job);
  if (!opened.ok) return opened;
  const { files, views } = opened.value;
  const prepared = prepareSwitches(library, opened.value, request);
  if (!prepared.ok) return prepared;
  const { plan: planSwitches, simulate, unmet, profile, switches } = prepared.value;
  const { saveAs } = request;

  async function plan(): Promise<Result<Plan>> {
    const used = await planSwitches();
    if (!used.ok || saveAs === undefined) return used;
    const saved = (await import('./profile-edits.ts')).planSave(library, { files, views }, { name: saveAs });
    if (!saved.ok) return saved;
    const notes = [`What was on is saved as the profile ${saveAs}.`, ...used.value.notes];
    return ok({ ...used.value, notes, edits: [...used.value.edits, ...saved.value.edits] });
  }
  const others = profilesIn(files).filter(({ name }) => views.length > 1 || name !== request.name);
  const isUnsaved =
    switches && saveAs === undefined && views.some((view) => findActive(library, view, files, others)?.drift !== 0);
  const taken = new Set(profilesIn(files).map(({ name }) => name));
  let freeName = 'previous';
  for (let count = 2; taken.has(freeName); count++) freeName = `previous-${count}`;
  return ok({
    attempt(dryRun) {
      // The write path plans again under its lock. With a thousand keys that is slow, and needless if no file has changed.
      const planFor = memoizeLast((_digests: string) => plan());
      const paths = [...views.flatMap(({ host, env }) => host.settingsFiles(env)), ...findConfigFiles(library.env)];
      return applyPlan(ownerOfChange(views), library.env, () => planFor(paths.map(readFileDigest).join()), dryRun);
    },
    simulate,
    extras: () => ({ unmet, profile: { ...profile, saveAs: isUnsaved ? freeName : undefined } }),
  });
}
