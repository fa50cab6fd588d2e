// The changes to a profile in skilltop.yaml: saving one, and adding skills to one or taking them out.

import path from 'node:path';
import type { LibraryView } from '../catalog/view.ts';
import { readIfPresent } from '../disk/files.ts';
import { CONFIG_NAME, findProjectRoot, userConfigFolder } from '../features/config/config.ts';
import { withProfile } from '../features/config/edit.ts';
import type { ConfigFile } from '../features/config/types.ts';
import {
  excludedBy,
  findMembers,
  itemsForSkills,
  itemsInEffect,
  resolve,
  splitItem,
} from '../features/profiles/members.ts';
import { applyPlan, checkUnchanged } from '../hosts/apply.ts';
import { briefPath, type Environment } from '../model/environment.ts';
import { isGlob } from '../model/glob.ts';
import type { JobOptions } from '../model/job.ts';
import { type Plan, sameBytes } from '../model/plan.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { counted, listed } from '../model/wording.ts';
import { NO_PROJECT } from '../settings/store.ts';
import type { Library } from './library.ts';
import { ownerOfChange, type PreparedChange } from './plans.ts';
import { type ForAgents, findProfile, openProfiles, parserOf } from './profiles.ts';

export interface EditProfileRequest extends ForAgents {
  kind: 'edit-profile';
  how: 'save' | 'add' | 'drop';
  name: string;
  /** As they are written in the file. With neither these nor `refs`, a save takes what is on. */
  items?: readonly string[];
  /** Skills of the session's own host. */
  refs?: readonly string[];
  /** Which file a save goes to. By default the project's, where it exists. */
  scope?: string;
}

interface Opened {
  files: readonly ConfigFile[];
  views: readonly LibraryView[];
}

type Target = Pick<ConfigFile, 'scope' | 'path'>;

function findTarget(env: Environment, files: readonly ConfigFile[], given?: string): Result<Target> {
  const scope = given ?? files[0]?.scope ?? 'user';
  if (scope !== 'user' && scope !== 'project') return refuse('usage', "A profile is the project's or the user's.");
  const folder = scope === 'user' ? userConfigFolder(env) : findProjectRoot(env)?.root;
  if (folder === undefined) return NO_PROJECT;
  return ok(files.find((file) => file.scope === scope) ?? { scope, path: path.join(folder, CONFIG_NAME) });
}

function planEdit(env: Environment, { scope, path: file }: Target, name: string, items: readonly string[]) {
  const before = readIfPresent(file);
  const after = withProfile(before, name, items);
  if (!after.ok) return refuse(after.reason, `${briefPath(env, file)} was not changed. ${after.message}`, after.remedy);
  const onlyIn = scope === 'project' ? path.dirname(file) : undefined;
  const edit = { path: file, before, after: after.value, keys: [], isSettings: true, onlyIn };
  return ok(sameBytes(before, after.value) ? [] : [edit]);
}

/** Refuses an item that is a wrong filter, and tells of those that match nothing. */
function checkItems(library: Library, { views }: Opened, items: readonly string[]): Result<string[]> {
  let missing: readonly string[] | undefined;
  for (const view of views) {
    const found = findMembers(view, items, parserOf(library));
    if (!found.ok) return refuse(found.reason, found.message);
    missing = found.value.missing.filter((text) => missing?.includes(text) ?? true);
  }
  return ok(missing?.length ? [`Not installed: ${listed(missing, 20)}.`] : []);
}

export function planSave(
  library: Library,
  opened: Opened,
  { name, items: given, scope }: Pick<EditProfileRequest, 'name' | 'items' | 'scope'>,
): Result<Plan> {
  const { env } = library;
  const { files, views } = opened;
  if (name.trim() === '' || /\p{Cc}/u.test(name)) return refuse('usage', 'Give the profile a name of one line.');
  const target = findTarget(env, files, scope);
  if (!target.ok) return target;
  const fault = given
    ? undefined
    : views.map(({ inventory }) => inventory.state).find((state) => !state.ok && !state.ignored);
  if (fault?.ok === false) return refuse(fault.reason, fault.message, fault.remedy);
  const notes = given ? checkItems(library, opened, given) : ok([]);
  if (!notes.ok) return notes;

  const old = files
    .find((file) => file.path === target.value.path)
    ?.profiles.get(name)
    ?.map(({ text }) => text);
  const wanted = new Set(given ?? itemsInEffect(views));
  const takesOut = (item: string) => item.startsWith('!');
  // The items that stay keep their order, and with it their comments. Those that take something out must come last.
  const ordered = [...new Set([...(old ?? []).filter((item) => wanted.has(item)), ...wanted])];
  const items = given?.some(takesOut) ? [...wanted] : ordered.sort((a, b) => Number(takesOut(a)) - Number(takesOut(b)));
  const edits = planEdit(env, target.value, name, items);
  if (!edits.ok) return edits;
  const gone = old?.filter((item) => !wanted.has(item)) ?? [];
  const isHidden = target.value.scope === 'user' && files[0]?.scope === 'project' && files[0].profiles.has(name);
  return ok({
    ...{ action: 'save', subject: `the profile ${name}`, refs: [], edits: edits.value },
    notes: [
      items.length > 0 ? `It has ${counted(items.length, 'item')}: ${listed(items, 12)}.` : 'It is empty.',
      ...(gone.length > 0 ? [`It no longer has ${listed(gone, 12)}.`] : []),
      ...(isHidden ? [`The project has a profile ${name} too, which wins here.`] : []),
      ...notes.value,
    ],
  });
}

/** The items once these are members, or are so no longer. A glob or a filter stays, and gets an exception. */
function itemsAfter(
  library: Library,
  view: LibraryView,
  old: readonly string[],
  given: readonly string[],
  adds: boolean,
) {
  const parse = parserOf(library);
  const keysOf = (text: string) => {
    const found = resolve(view, text, parse);
    const { rows = [], plugins = [] } = found.ok ? found.value : {};
    return [...rows.flatMap(({ skill }) => (skill?.valid ? skill.ref : [])), ...plugins.map(({ key }) => key)];
  };
  const texts = given.map((item) => splitItem(item).text);
  const meant = new Set(texts.flatMap(keysOf));
  const isOpposed = (item: string) => {
    const { text } = splitItem(item);
    const named = adds ? excludedBy(view, text) : excludedBy(view, text) === undefined ? text : undefined;
    if (named === undefined || texts.includes(named)) return named !== undefined;
    const keys = isGlob(named) || !resolve(view, named).ok ? [] : keysOf(named);
    return keys.length > 0 && keys.every((key) => meant.has(key));
  };
  // Whether a profile starts from everything hangs on its first item, and must not change here.
  const takesOut = (item?: string) => item !== undefined && excludedBy(view, splitItem(item).text) !== undefined;
  const items = old.filter((item, at) => (at === 0 && takesOut(item)) || !isOpposed(item));
  while (!takesOut(old[0]) && takesOut(items[0])) items.shift();

  const members = findMembers(view, items, parse);
  const has = (key: string) => members.ok && (members.value.skills.has(key) || members.value.plugins.has(key));
  const isSettled = (item: string) => {
    const keys = keysOf(splitItem(item).text);
    return keys.length > 0 ? keys.every(has) && splitItem(item).text === item : items.includes(item);
  };
  if (adds) return [...items, ...given.filter((item) => !isSettled(item))];
  const exceptions = texts
    .filter((text) => keysOf(text).some(has))
    .flatMap((text) => (takesOut(`!${text}`) ? text : itemsForSkills(view, keysOf(text).filter(has))));
  return [...items, ...exceptions.map((text) => `!${text}`)];
}

function planMembers(
  library: Library,
  opened: Opened,
  { name, how }: EditProfileRequest,
  given: readonly string[],
): Result<Plan> {
  const profile = findProfile(opened.files, name);
  if (!profile.ok) return profile;
  const adds = how === 'add';
  const notes = checkItems(library, opened, given);
  if (!notes.ok) return notes;
  const old = profile.value.items.map(({ text }) => text);
  const items = [
    ...new Set(opened.views.reduce((earlier, view) => itemsAfter(library, view, earlier, given, adds), old).reverse()),
  ].reverse();
  const edits = planEdit(library.env, profile.value.file, name, items);
  if (!edits.ok) return edits;

  const required = opened.files.flatMap(({ require }) => require.map(({ text }) => text));
  const stillOn = opened.views.flatMap((view) => {
    const [kept, dropped] = [required, given].map((texts) => findMembers(view, texts, parserOf(library)));
    const refs =
      !adds && kept?.ok && dropped?.ok
        ? [...dropped.value.skills.keys()].filter((ref) => kept.value.skills.has(ref))
        : [];
    return itemsForSkills(view, refs);
  });
  return ok({
    ...{ action: adds ? 'add' : 'take', refs: [], edits: edits.value },
    subject: `${listed(given)} ${adds ? 'to' : 'out of'} the profile ${name}`,
    notes: [
      ...(edits.value.length > 0 ? [] : [`The profile ${name} ${adds ? 'has that already' : 'does not have that'}.`]),
      ...(adds ? notes.value : []),
      ...(stillOn.length > 0 ? [`Required, and so on in every profile: ${listed([...new Set(stillOn)])}.`] : []),
    ],
  });
}

export async function prepareEdit(
  library: Library,
  request: EditProfileRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  const opened = await openProfiles(library, request, job, request.items);
  if (!opened.ok) return opened;
  const items = request.refs ? itemsForSkills(library.view, request.refs) : request.items;
  if (items?.includes('')) return refuse('usage', 'A target is empty.');
  const plan =
    request.how === 'save'
      ? planSave(library, opened.value, { ...request, items })
      : planMembers(library, opened.value, request, items ?? []);
  if (!plan.ok) return plan;
  const origin = ownerOfChange(opened.value.views);
  return ok({
    attempt: (dryRun) => applyPlan(origin, library.env, () => checkUnchanged(plan.value), dryRun),
    replaces: plan.value.edits.map((edit) => edit.path),
  });
}
