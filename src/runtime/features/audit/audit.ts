// The powers of skills and plugins: what their files hold, and for which agents each is in effect now.
import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import { resolveLinks, tryLstat } from '../../disk/files.ts';
import { hostById } from '../../hosts/index.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { forEachInJob, type JobOptions, timeSlices } from '../../model/job.ts';
import type { FileContent, FolderContent } from '../../model/plan.ts';
import { type Plugin, pluginOf } from '../../model/plugin.ts';
import {
  type Audit,
  actsByItself,
  type FoundPower,
  POWER_WORDS,
  type Power,
  powerKey,
  WHEN_WORDS,
} from '../../model/power.ts';
import { type PowerRules, type Standing, whyPluginIsOff } from '../../model/power-rules.ts';
import { SKILL_FILE, type Skill } from '../../model/skill.ts';
import { CacheTable } from '../../scan/cache.ts';
import { findSkillFolder, isOwnFileName, listSkillFiles, type SkillFile } from '../../scan/skill-files.ts';
import { type CachedFindings, type Findings, findingsOf, pathOf, type RuledPower, type Subject } from './subject.ts';

/** An agent with its settings as they are now. A `LibraryView` is one. */
export type Agent = Pick<LibraryView, 'host' | 'env' | 'inventory'>;

/** A subject as one agent has it. With neither a skill nor a plugin, it is not installed. */
interface Use {
  agent: Agent;
  rules: PowerRules | undefined;
  skill?: Skill;
  plugin?: Plugin;
}

type Uses = [Use, ...Use[]];

const rulesOf = memoizeWeak(async (host: Agent['host']) => host.powers?.());

function whyOff({ skill, plugin }: Use): string | undefined {
  if (!skill) return plugin && whyPluginIsOff(plugin);
  if (!skill.enabled) return 'the skill is disabled';
  if (!skill.valid) return 'the skill is invalid';
  return skill.shadowedBy && `the skill is shadowed by ${skill.shadowedBy}`;
}

const [TIMES, KINDS] = [Object.keys(WHEN_WORDS), Object.keys(POWER_WORDS)];

const inOrder = (a: Power, b: Power) =>
  Number(actsByItself(b)) - Number(actsByItself(a)) ||
  TIMES.indexOf(a.when) - TIMES.indexOf(b.when) ||
  KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
  (a.file === b.file ? (a.line ?? 0) - (b.line ?? 0) : 0);

export const FOR_ANOTHER_AGENT = 'only another agent acts on it';

/** Each power once, with the agents for which it is in effect. */
async function judge({ common, byHost }: Findings, uses: readonly Use[]): Promise<Power[]> {
  const powers = new Map<string, Power>();
  function add(found: RuledPower, cause: string | undefined, agent?: string): void {
    if (found.isDoubtful && cause !== undefined) return;
    const { kind, when, file, line, text, detail, downloads = [] } = found;
    // Agents word the detail of a body's powers each in its own way.
    const key = powerKey(when === 'load' && kind !== 'hidden_text' ? { ...found, detail: undefined } : found) + line;
    const power = powers.get(key) ?? { kind, when, file, line, text, detail, agents: [], cause };
    powers.set(key, power);
    if (cause === undefined && agent && !power.agents.includes(agent)) power.agents.push(agent);
    if (cause === undefined) power.cause = undefined;
    for (const download of downloads) add({ kind: 'remote_code', when, file, line, text: download }, cause, agent);
  }

  for (const use of uses) {
    const { agent, rules, skill, plugin } = use;
    const { host, env, inventory } = agent;
    const recorded: FoundPower[] = (plugin && (await rules?.findInRecords?.(plugin, env, inventory))) ?? [];
    const added = recorded.length > 0 ? (await import('./findings.ts')).finishPowers(recorded) : [];
    const own = (byHost[host.id] ?? []).concat(added);
    const standing: Standing = { env, inventory, skill, plugin, whyOff: whyOff(use), powers: own };
    for (const power of own)
      add(power, power.cause ?? (rules?.whyNot ? rules.whyNot(power, standing) : standing.whyOff), host.id);
    for (const power of common) add(power, standing.whyOff, host.id);
  }
  if (uses.length === 0) for (const power of common) add(power, undefined);
  const isKnown = uses.every(({ rules }) => rules);
  for (const [id, found] of Object.entries(byHost)) {
    if (uses.some(({ agent }) => agent.host.id === id)) continue;
    if ((await hostById(id)?.powers?.())?.isOnlyForOwnUsers) continue;
    for (const power of found) add(power, isKnown ? FOR_ANOTHER_AGENT : 'its effect here is not known');
  }
  return [...powers.values()].sort(inOrder);
}

async function describe(subject: Subject, findings: Findings, uses: readonly Use[]): Promise<Audit> {
  const { skill, plugin } = uses[0] ?? {};
  const isBare = findings.common.length + Object.keys(findings.byHost).length === 0 && !uses.some((use) => use.plugin);
  const name = subject.isLone ? path.basename(subject.main, '.md') : path.basename(subject.folder);
  return {
    id: skill?.id ?? plugin?.name ?? name,
    ref: skill?.ref,
    plugin: plugin?.key ?? (skill && pluginOf(skill)),
    type: skill || (subject.isSkill && !plugin) ? 'skill' : 'plugin',
    noun: plugin?.noun,
    path: skill?.path ?? plugin?.path ?? pathOf(subject),
    powers: isBare ? [] : await judge(findings, uses),
    unread: findings.unread,
  };
}

function subjectAt(place: string): Subject {
  const found = findSkillFolder(place);
  return { ...found, isSkill: tryLstat(path.join(found.folder, found.main)) !== undefined };
}

const asIfInstalled = (agents: readonly Agent[]) =>
  Promise.all(agents.map(async (agent): Promise<Use> => ({ agent, rules: await rulesOf(agent.host) })));

/**
 * The powers of the skill or plugin at a path, with those of a plugin's skills. It need not be installed: `agents` in
 * each power are those that would act on it, were it installed for them and on.
 */
export async function auditFolder(place: string, agents: readonly Agent[]): Promise<Audit> {
  const subject = subjectAt(place);
  return describe(subject, await findingsOf(subject, new Set()), await asIfInstalled(agents));
}

/** The planned files, each also under the names that the planned links give it. */
function withLinkedFiles({ files = new Map(), links = new Map() }: FolderContent): Map<string, FileContent> {
  const all = new Map(files);
  for (const [link, target] of links) {
    const real = path.posix.join(path.posix.dirname(link), target);
    for (const [name, file] of files)
      if (name === real || name.startsWith(`${real}/`)) all.set(link + name.slice(real.length), file);
  }
  return all;
}

/** As `auditFolder`, for a folder that a change is yet to write at this path. */
export async function auditPlanned(place: string, content: FolderContent, agents: readonly Agent[]): Promise<Audit> {
  const [{ copyOf, without = [] }, files] = [content, withLinkedFiles(content)];
  // A folder that is not there yet would be taken for a lone file.
  const found = subjectAt(copyOf ?? path.join(place, SKILL_FILE));
  const subject = { ...found, isSkill: found.isSkill || files.has(SKILL_FILE), planned: files };
  const isLeftOut = (name: string) => without.includes(name.replace(/\/$/, ''));
  const listing = copyOf ? listSkillFiles(subject, isLeftOut) : { files: [], folders: [], unread: [] };
  const written = Array.from(
    files,
    ([name, { mode = 0 }]): SkillFile => ({ name, fingerprint: [0, 0, 0, 0], isExecutable: (mode & 0o111) !== 0 }),
  );
  listing.files = [...written, ...listing.files.filter(({ name }) => !files.has(name))];
  const { findings } = await (await import('./findings.ts')).readFindings(
    subject,
    listing,
    listing.unread.length === 0,
  );
  return describe(subject, findings, await asIfInstalled(agents));
}

/** The installed skills and plugins of these agents, each folder once however many links and agents lead to it. */
async function findInstalled(agents: readonly Agent[], job: JobOptions = {}): Promise<Map<string, [Subject, Uses]>> {
  const installed = new Map<string, [Subject, Uses]>();
  function add(folder: string, main: string, use: Use): void {
    const key = `${folder}${path.sep}${main}`;
    const known = installed.get(key);
    const isLone = !isOwnFileName(main);
    const subject = known?.[0] ?? { folder, main, isLone, isSkill: false, pluginFor: [], fingerprint: undefined };
    if (known) known[1].push(use);
    else installed.set(key, [subject, [use]]);
    if (use.skill) [subject.isSkill, subject.fingerprint] = [true, use.skill.fingerprint];
    if (use.plugin) subject.pluginFor?.push(use.agent.host.id);
  }
  for (const use of await asIfInstalled(agents)) {
    const { host, inventory } = use.agent;
    const plugins = host.plugins?.list(inventory) ?? [];
    const byFile = new Map(plugins.map((plugin) => [path.join(plugin.path, SKILL_FILE), plugin]));
    const alone = new Set(plugins);
    const slices = timeSlices(job);
    for (const skill of inventory.skills) {
      if (slices.isOver()) await slices.next();
      if (skill.bodiless) continue;
      const [folder, plugin] = [path.dirname(skill.path), byFile.get(skill.path)];
      const isLinked = skill.realPath !== undefined && skill.realPath !== skill.path;
      add(isLinked ? resolveLinks(folder) : folder, path.basename(skill.path), { ...use, skill, plugin });
      if (plugin) alone.delete(plugin);
    }
    for (const plugin of alone) add(resolveLinks(plugin.path), SKILL_FILE, { ...use, plugin });
  }
  return installed;
}

interface ReadOptions extends JobOptions {
  /** Names the cache. It forgets all but these subjects, unless they are only a part of those that it is for. */
  table?: string;
  isPart?: boolean;
  /** All the subjects, also those that are not read now. */
  others?: readonly [Subject, unknown][];
}

/** Reads what the cache lacks. */
async function forEachFindings<Given extends readonly Use[]>(
  { env }: Agent,
  subjects: readonly [Subject, Given][],
  { table, isPart, others = subjects, ...job }: ReadOptions,
  visit: (subject: Subject, findings: Findings, uses: Given) => Promise<unknown>,
): Promise<void> {
  const cache = table === undefined ? undefined : new CacheTable<CachedFindings>(env, `powers ${table}`);
  const paths = new Set(others.map(([subject]) => pathOf(subject)));
  await forEachInJob(job, 'Reading what skills can do', subjects, async ([subject, uses]) =>
    visit(subject, await findingsOf(subject, paths, cache), uses),
  );
  await cache?.saveInJob(job, isPart);
}

const tableFor = (agents: readonly Agent[]) => `${agents.map(({ host }) => host.id).sort()} ${agents[0]?.env.project}`;

/** Fewer skills are read sooner than a large library's cache. */
const FEWEST_WORTH_CACHE = 20;

type Agents = readonly [Agent, ...Agent[]];

/** Every skill and plugin of these agents, or those that `isWanted` picks. Ids and refs are of the first that has it. */
export async function auditInstalled(
  agents: Agents,
  job: JobOptions = {},
  isWanted?: (use: { agent: Agent; skill?: Skill; plugin?: Plugin }) => boolean,
): Promise<Audit[]> {
  const others = [...(await findInstalled(agents)).values()];
  const chosen = isWanted ? others.filter(([, uses]) => uses.some(isWanted)) : others;
  const audits: Audit[] = [];
  const isPart = isWanted !== undefined;
  const table = isPart && chosen.length < FEWEST_WORTH_CACHE ? undefined : tableFor(agents);
  await forEachFindings(agents[0], chosen, { ...job, table, isPart, others }, async (subject, findings, uses) => {
    const named = isWanted ? uses.toSorted((a, b) => Number(isWanted(b)) - Number(isWanted(a))) : uses;
    audits.push(await describe(subject, findings, named));
  });
  return audits;
}

/** The skills and plugins at these places. One that is installed has its real standing, and any other counts as on. */
export async function auditPlaces(places: readonly string[], agents: Agents, job: JobOptions = {}): Promise<Audit[]> {
  const [installed, anywhere] = [await findInstalled(agents), await asIfInstalled(agents)];
  const subjects = new Map<string, [Subject, readonly Use[]]>();
  for (const subject of places.map(subjectAt)) {
    const [key, realKey] = [subject.folder, resolveLinks(subject.folder)].map((at) => path.join(at, subject.main));
    subjects.set(
      realKey as string,
      installed.get(key as string) ?? installed.get(realKey as string) ?? [subject, anywhere],
    );
  }
  const audits: Audit[] = [];
  await forEachFindings(agents[0], [...subjects.values()], job, async (...found) =>
    audits.push(await describe(...found)),
  );
  return audits;
}

export interface ViewAudit {
  /** By ref. A skill with no power and nothing unread has no entry. */
  skills: ReadonlyMap<string, Audit>;
  /** By key, without the powers of their skills. A plugin whose folder is itself a skill is among the skills. */
  plugins: ReadonlyMap<string, Audit>;
}

const viewAudits = new WeakMap<Agent, ViewAudit>();

/**
 * The powers of every skill and plugin of one agent. What the files hold is cached, and a view is audited once. With
 * `only`, the answer may lack all but those refs and plugins' keys.
 */
export async function auditView(
  agent: Agent,
  job: JobOptions = {},
  only?: ReadonlySet<string | undefined>,
): Promise<ViewAudit> {
  const known = viewAudits.get(agent);
  if (known) return known;
  const [skills, plugins] = [new Map<string, Audit>(), new Map<string, Audit>()];
  const others = [...(await findInstalled([agent], job)).values()];
  const subjects = only
    ? others.filter(([, uses]) => uses.some(({ skill, plugin }) => only.has(skill?.ref ?? plugin?.key)))
    : others;
  const table = `${only ? 'some of ' : ''}${tableFor([agent])}`;
  await forEachFindings(agent, subjects, { ...job, table, others }, async (subject, findings, uses) => {
    for (const use of uses) {
      const audit = await describe(subject, findings, [use]);
      if (audit.powers.length + audit.unread.length === 0) continue;
      if (use.skill) skills.set(use.skill.ref, audit);
      else if (use.plugin) plugins.set(use.plugin.key, audit);
    }
  });
  if (!only) viewAudits.set(agent, { skills, plugins });
  return { skills, plugins };
}
