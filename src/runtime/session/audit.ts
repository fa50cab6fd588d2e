// Runs the audit on the library, on some of its skills and plugins, or on the files at some paths.
import path from 'node:path';
import { findPlugin, resolveTarget } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import { tryStat } from '../disk/files.ts';
import { hostsInUse } from '../features/agents/views.ts';
import { auditInstalled, auditPlaces, FOR_ANOTHER_AGENT } from '../features/audit/audit.ts';
import { loadAllHosts } from '../hosts/index.ts';
import type { JobOptions } from '../model/job.ts';
import { pluginOf } from '../model/plugin.ts';
import type { Audit } from '../model/power.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { knownHost } from './hosts.ts';
import type { Library } from './library.ts';

export interface AuditRequest {
  /** Skills, plugins, or paths from the folder `from`. By default, all that is installed. */
  targets: readonly string[];
  from: string;
  /** By default, every agent that is present. The session's own always counts. */
  hosts?: readonly string[];
}

export interface AuditReport {
  /** `unknown` is a sentence on what is not known of its rules. */
  hosts: { id: string; label: string; unknown?: string }[];
  audits: Audit[];
}

type Views = [LibraryView, ...LibraryView[]];

export async function runAudit(library: Library, request: AuditRequest, job: JobOptions): Promise<Result<AuditReport>> {
  const { host, env } = library;
  const present = request.hosts?.map(knownHost) ?? hostsInUse(env);
  // On a machine without agents, as in CI, the default agent alone would make most powers look idle.
  const hasPaths = request.targets.some((target) => tryStat(path.resolve(request.from, target)));
  const others = (present.length === 0 && hasPaths ? loadAllHosts() : present).filter(({ id }) => id !== host.id);
  const views = (await library.loadViews([host, ...others], 'head', job)) as Views;
  const audits =
    request.targets.length > 0 ? await auditTargets(views, request, job) : ok(await auditInstalled(views, job));
  if (!audits.ok) return audits;
  const hosts = views.map(async ({ host: { id, label, powers } }) => ({
    ...{ id, label },
    unknown: powers ? (await powers()).unknown : `What ${label} runs, allows or sends for a skill is not known.`,
  }));
  return ok({ hosts: await Promise.all(hosts), audits: audits.value });
}

async function auditTargets(views: Views, { targets, from }: AuditRequest, job: JobOptions): Promise<Result<Audit[]>> {
  const places: string[] = [];
  /** A host's id with a ref or a plugin's key. */
  const named = new Set<string>();
  for (const target of targets) {
    const rows = views.map((view) => resolveTarget(view, target));
    const plugins = views.map((view) => findPlugin(view, target));
    const keys = views.flatMap(({ host }, at) => {
      const [row, plugin] = [rows[at], plugins[at]];
      const own = [row?.ok && row.value.skill?.ref, plugin?.ok && plugin.value.key];
      return own.flatMap((key) => (key ? `${host.id} ${key}` : []));
    });
    const ambiguity = [...rows, ...plugins].find((found) => !found.ok && found.reason === 'ambiguous');
    if (ambiguity?.ok === false && !rows[0]?.ok) return ambiguity;
    for (const key of keys) named.add(key);
    if (keys.length > 0) continue;

    const unseen = rows.find((row) => row.ok);
    const place = unseen?.ok ? unseen.value.path : path.resolve(from, target);
    const [miss] = rows;
    if (!tryStat(place))
      return /^[./]|\/$/.test(target) || miss?.ok !== false
        ? refuse('not_found', `There is no file or folder ${target}.`)
        : miss;
    const rules = await Promise.all(loadAllHosts().map((each) => each.powers?.()));
    const manifests = rules.flatMap((each) => [each?.manifests ?? [], each?.catalog ?? []]);
    const found = (await import('../features/doctor/collect.ts')).findSkillFiles(place, manifests.flat());
    if (!found.ok) return found;
    for (const each of found.value) places.push(each);
  }
  const installed =
    named.size === 0
      ? []
      : await auditInstalled(views, job, ({ agent, skill, plugin }) =>
          [skill?.ref, skill && pluginOf(skill), plugin?.key].some((key) => named.has(`${agent.host.id} ${key}`)),
        );
  const atPaths = places.length > 0 ? await auditPlaces(places, views, job) : [];
  const said = new Set(installed.map((audit) => audit.path));
  return ok([...installed, ...atPaths.filter((audit) => !said.has(audit.path))]);
}

export const withoutOtherAgents = (audit: Audit): Audit => ({
  ...audit,
  powers: audit.powers.filter(({ cause }) => cause !== FOR_ANOTHER_AGENT),
});
