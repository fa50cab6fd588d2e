// What review keeps track of in one agent's library: each skill, and each plugin's own files. Also what has left.

import fs from 'node:fs';
import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import { type Accepted, type Entry, withoutVersion } from '../../changes/accepted.ts';
import { type Subject, stateOfText, takeSnapshot } from '../../changes/snapshots.ts';
import { childPath, resolveLinks, tryLstat } from '../../disk/files.ts';
import { memoize } from '../../model/collections.ts';
import { isInside } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { type Plugin, pluginOf } from '../../model/plugin.ts';
import { errorCode } from '../../model/result.ts';
import type { Skill } from '../../model/skill.ts';
import { isOwnFileName } from '../../scan/skill-files.ts';

export interface Tracked {
  id: string;
  /** A plugin's own files have `plugin:KEY`. */
  ref: string;
  /** The skill's file or the plugin's folder, as the agent names it. */
  path: string;
  skill?: Skill;
  plugin?: Plugin;
  /** Its key in the record. */
  place: string;
  /** The link by which the agent reaches it, if any. */
  link?: string;
  subject: Subject;
  /** The powers that the agent's own records add to a plugin, a line each. */
  inRecords?: string;
  /** What its entry holds, but for the snapshot. */
  entry: Entry;
}

/** Stands among a plugin's files for what its marketplace adds to it. */
export const IN_RECORDS = '(marketplace entry)';

export function snapshotOf({ subject, inRecords }: Tracked, withText = true) {
  const snapshot = takeSnapshot(subject, withText);
  return inRecords ? snapshot.set(IN_RECORDS, stateOfText(inRecords)) : snapshot;
}

const pluginsOf = ({ host, inventory }: LibraryView) => host.plugins?.list(inventory) ?? [];

export async function findTracked(view: LibraryView, job: JobOptions): Promise<Tracked[]> {
  const { host, env, inventory } = view;
  const resolve = memoize(resolveLinks);
  const plugins = new Map(pluginsOf(view).map((plugin) => [plugin.key, plugin]));
  const byFolder = new Map(Array.from(plugins.values(), (plugin) => [resolve(plugin.path), plugin]));
  const tracked: Tracked[] = [];
  const [places, wholePlugins] = [new Set<string>(), new Set<Plugin>()];
  const pluginField = (plugin: Plugin | undefined) => plugin && { host: host.id, key: plugin.key };

  await forEachInJob(job, 'Finding skills', inventory.skills, (skill) => {
    // A skill inside the agent's installation is trusted as far as the agent is, and changes with each upgrade.
    if (skill.bodiless || skill.scope === 'bundled') return;
    const name = path.basename(skill.path);
    const isLone = !isOwnFileName(name);
    const written = isLone ? skill.path : path.dirname(skill.path);
    const seen = childPath(resolve(path.dirname(written)), path.basename(written));
    const real = tryLstat(seen)?.isSymbolicLink() ? resolveLinks(seen) : seen;
    const whole = byFolder.get(real);
    const plugin = whole ?? plugins.get(skill.plugin ?? pluginOf(skill) ?? '');
    if (whole) wholePlugins.add(whole);
    if (plugin) places.add(seen);
    const keyOf = (place: string) => (plugin ? withoutVersion(place) : place);
    tracked.push({
      ...{ id: skill.id, ref: skill.ref, path: skill.path, skill, plugin },
      place: keyOf(real),
      link: real === seen ? undefined : keyOf(seen),
      subject: isLone
        ? { folder: path.dirname(real), main: path.basename(real), isLone }
        : { folder: real, main: name, isLone },
      entry: { id: skill.id, main: isLone ? undefined : name, plugin: pluginField(whole) },
    });
  });

  const rules = plugins.size > 0 ? await host.powers?.() : undefined;
  for (const [folder, plugin] of byFolder) {
    if (wholePlugins.has(plugin)) continue;
    const isLeftOut = (name: string) => places.has(path.join(folder, name.replace(/\/$/, '')));
    const inRecords = (await rules?.findInRecords?.(plugin, env, inventory))?.map(
      ({ kind, detail = '', text }) => `${kind} ${detail}: ${text}\n`,
    );
    tracked.push({
      ...{ id: plugin.name, ref: `plugin:${plugin.key}`, path: plugin.path, plugin },
      place: withoutVersion(folder),
      subject: { folder, main: '', isLone: false, isLeftOut },
      inRecords: inRecords?.join(''),
      entry: { id: plugin.name, plugin: pluginField(plugin) },
    });
  }
  return tracked;
}

export interface Departed extends Pick<Tracked, 'id' | 'ref' | 'path'> {
  plugin?: Pick<Plugin, 'key' | 'name'> & Partial<Plugin>;
  snapshot: string;
  /** The entries that go once this is accepted. */
  places: string[];
}

/** A file that cannot be looked at may still be there. */
function isGone(file: string): boolean {
  try {
    return fs.statSync(file, { throwIfNoEntry: false }) === undefined;
  } catch (error) {
    return errorCode(error) === 'ENOTDIR' || errorCode(error) === 'ELOOP';
  }
}

/** As `resolveLinks`, also for a folder that is gone. */
function resolveMissing(folder: string): string {
  const parent = path.dirname(folder);
  return parent === folder || !isGone(folder)
    ? resolveLinks(folder)
    : path.join(resolveMissing(parent), path.basename(folder));
}

/** The accepted skills that lay in this agent's roots or plugins, and are no longer on the disk or installed. */
export function findDeparted(view: LibraryView, { entries }: Accepted, tracked: readonly Tracked[]): Departed[] {
  const { host, env } = view;
  const present = new Set(tracked.flatMap(({ place, link }) => (link ? [place, link] : place)));
  const missing = [...entries].filter(([place, { removed }]) => !removed && !present.has(place));
  if (missing.length === 0) return [];

  const ownFolders = (host.ownFolders?.(env) ?? []).map(resolveMissing);
  const listed = pluginsOf(view).map((plugin) => ({ plugin, folder: resolveLinks(plugin.path) }));
  const uninstalled = missing.flatMap(([place, { plugin, id = '' }]) => {
    if (plugin?.host !== host.id) return [];
    const isCached = path.basename(place) === '*';
    const isInstalled = () =>
      host.plugins?.installedFolders && host.plugins.installedFolders(env, plugin.key)?.length !== 0;
    const isUninstalled = isCached ? ownFolders.some((own) => isInside(own, place)) && !isInstalled() : isGone(place);
    const isListed = isCached && listed.some((other) => withoutVersion(other.folder) === place);
    return isUninstalled && !isListed ? { base: place, plugin: { key: plugin.key, name: id } } : [];
  });
  const holders: { base: string; folder?: string; prefix?: string; plugin?: Departed['plugin'] }[] = [
    ...uninstalled,
    ...listed.map(({ plugin, folder }) => ({ base: withoutVersion(folder), folder, plugin })),
    ...host.roots(env, true).flatMap(({ path: root, scope, source }) => {
      const folder = resolveMissing(root);
      return pluginOf({ scope, source }) ? [] : { base: folder, folder, prefix: `${scope}:${source}` };
    }),
  ];

  return missing.flatMap(([place, entry]): Departed | [] => {
    const holder = holders.find(({ base }) => isInside(base, place));
    const { snapshot, main = '', removed } = entries.get(entry.to ?? place) ?? {};
    if (!holder || !snapshot || removed) return [];
    const { base, folder, prefix, plugin } = holder;
    const file = path.join((folder ?? base) + place.slice(base.length), main);
    if (folder && !isGone(file)) return [];
    const id = entry.id ?? path.basename(place);
    const below = main ? path.relative(base, place).replaceAll(path.sep, '/') : '';
    const isPlugin = entry.plugin && !main;
    const ref = isPlugin
      ? `plugin:${plugin?.key}`
      : prefix
        ? `${prefix}:${below || id}`
        : `plugin:${plugin?.key}:${id}`;
    const target = entry.to && !present.has(entry.to) && isGone(path.join(entry.to, main)) ? [entry.to] : [];
    return { id, ref, path: file, plugin, snapshot, places: [place, ...target] };
  });
}
