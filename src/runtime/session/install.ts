// Adding skills: opening a source to choose from, installing the chosen ones, and creating a new one.

import type { LibraryView } from '../catalog/view.ts';
import { planManagedInstall, planNew } from '../features/lifecycle/add.ts';
import type { RootChoice } from '../features/lifecycle/locations.ts';
import { choosePlaces, foretell, type Receivers } from '../features/lifecycle/placement.ts';
import { type OfferedSkill, pickSkills } from '../features/sources/find-skills.ts';
import { chooseArrivals, planInstall } from '../features/sources/install.ts';
import { type LoadedSkill, type Offer, openSource, type SourceChoice } from '../features/sources/offer.ts';
import { memoizeWeak } from '../model/collections.ts';
import { forEachInJob, type JobOptions } from '../model/job.ts';
import { actsByItself, POWER_WORDS, WHEN_WORDS } from '../model/power.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { ALL_HOSTS } from '../model/row.ts';
import { counted, listed } from '../model/wording.ts';
import { currentGrid, loadGrid } from './grid.ts';
import type { Library } from './library.ts';
import { attemptFor, fromPlanner, type PreparedChange } from './plans.ts';

interface Destination extends RootChoice {
  /** The hosts that should get it, or all that are present. By default, the session's own. */
  to?: readonly string[] | typeof ALL_HOSTS;
}

export interface NewRequest extends Destination {
  kind: 'new';
  name: string;
  description?: string;
}

/** `source` may also be the id of one of the host's managed sources. */
export interface InstallRequest extends SourceChoice, Destination {
  kind: 'install';
  /** Keys from the source's listing. */
  keys?: readonly string[];
  /** Names or paths, as people type them. With no choice at all, the source must be one skill. */
  names?: readonly string[];
  all?: boolean;
  as?: string;
  /** No one sees the plan or has agreed to it, so a fetched skill with a power that acts by itself is refused. */
  isUnattended?: boolean;
}

export interface SourceListing extends Pick<Offer, 'label' | 'commit' | 'isFetched' | 'notes'> {
  skills: readonly ListedSkill[];
}

export interface ListedSkill extends Omit<OfferedSkill, 'readDescription'> {
  description?: string;
  /** Holds its files, for the reader and the audit, until another source is opened or this is closed. */
  folder?: string;
}

/** The source that a session has open. One that was listed is installed from as it was then. */
const openOf = memoizeWeak((_: Library): { offer?: Offer; listedAs?: string } => ({}));
const keyOf = ({ source, from, ref }: SourceChoice) => JSON.stringify([source, from, ref]);

export function closeSource(library: Library, _: object = {}): void {
  const open = openOf(library);
  open.offer?.close();
  open.offer = open.listedAs = undefined;
}

async function openOffer(library: Library, choice: SourceChoice, job: JobOptions, looksInside = false) {
  const open = openOf(library);
  if (open.offer && open.listedAs === keyOf(choice)) return ok(open.offer);
  const records = (await library.host.managed?.())?.records;
  const offer = await openSource(library.env, choice, { ...job, looksInside, records });
  closeSource(library);
  if (offer.ok) open.offer = offer.value;
  return offer;
}

/** Fetches a source and lists its skills. With `namesOnly`, they get no `folder`, and what is open is not fetched again. */
export async function listSource(
  library: Library,
  { namesOnly, ...choice }: SourceChoice & { namesOnly?: boolean },
  job: JobOptions,
): Promise<Result<SourceListing>> {
  const open = openOf(library);
  if (!namesOnly) closeSource(library);
  const offer = open.offer ? ok(open.offer) : await openOffer(library, choice, job);
  if (!offer.ok) return offer;
  const { label, commit, isFetched, notes } = offer.value;
  const skills: ListedSkill[] = [];
  const loaded = namesOnly ? ok([]) : await offer.value.load(offer.value.skills, job);
  if (!loaded.ok) return loaded;
  await forEachInJob(job, 'Reading skills', offer.value.skills, ({ readDescription, ...skill }, index) =>
    skills.push({ ...skill, description: readDescription(), folder: loaded.value[index]?.unpack() }),
  );
  if (!namesOnly) open.listedAs = keyOf(choice);
  return ok({ label, commit, isFetched, notes, skills });
}

export async function findReceivers(library: Library, { to }: Destination, job: JobOptions): Promise<Receivers> {
  if (to === undefined) return { views: [library.view], areSeveral: false };
  await loadGrid(library, { including: to === ALL_HOSTS ? [library.host.id] : to }, job);
  const views = currentGrid(library).views.filter(({ host }) => to === ALL_HOSTS || to.includes(host.id));
  return { views, areSeveral: to === ALL_HOSTS || views.length > 1 };
}

export async function prepareNew(
  library: Library,
  request: NewRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  const receivers = await findReceivers(library, request, job);
  return ok({ attempt: attemptFor(library, receivers, () => planNew(receivers, request.name, request)) });
}

function chooseSkills(
  { skills, top, label }: Offer,
  { keys, names = [], all }: InstallRequest,
): Result<OfferedSkill[]> {
  if (keys)
    return pickSkills(
      skills,
      keys.map((key) => `./${key}`),
    );
  if (names.length > 0) return pickSkills(skills, names);
  const outer = skills.filter(({ isInner }) => !isInner);
  if (all || outer.length === 1) return ok(outer);
  return top ? ok([top]) : refuse('no_choice', `${label} holds ${counted(outer.length, 'skill')}.`);
}

/** Those of these skills that have powers which act by themselves, each with their kinds in words. */
export async function findActing<Skill extends Pick<LoadedSkill, 'unpack'>>(
  skills: readonly Skill[],
  { views }: Receivers,
  job: JobOptions,
) {
  const { auditFolder } = await import('../features/audit/audit.ts');
  const found = new Map<Skill, string>();
  await forEachInJob(job, 'Reading what skills can do', skills, async (skill) => {
    const powers = (await auditFolder(skill.unpack(), views)).powers.filter(actsByItself);
    const kinds = new Set(powers.map(({ kind, when }) => `${POWER_WORDS[kind][0]} ${WHEN_WORDS[when]}`));
    if (kinds.size > 0) found.set(skill, [...kinds].join(', '));
  });
  return found;
}

async function checkPowers(
  skills: readonly LoadedSkill[],
  receivers: Receivers,
  job: JobOptions,
): Promise<Result<unknown>> {
  const found = Array.from(await findActing(skills, receivers, job), ([{ name }, kinds]) => `${name} (${kinds})`);
  const message = `Nothing was changed: ${listed(found, 8)} can act without being asked.`;
  return found.length > 0 ? refuse('needs_yes', message, { kind: 'agree' }) : ok(undefined);
}

export async function prepareInstall(
  library: Library,
  request: InstallRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  const { env, host } = library;
  const { as, all = false, names = [], to } = request;
  const managed = to === undefined ? await host.managed?.() : undefined;
  const source = managed?.list(env).find(({ id }) => id === request.source);
  if (managed && source) {
    if (names.length > 0 || request.ref)
      return refuse('usage', `${source.id} is a managed source: one skill, with no ref.`);
    return ok(fromPlanner(library, () => planManagedInstall(library.view, managed, source, request)));
  }

  // What can be refused without the network comes first.
  const receivers = await findReceivers(library, request, job);
  const placement = choosePlaces(receivers, request);
  if (!placement.ok) return placement;
  const offer = await openOffer(library, request, job, all || names.length > 0);
  if (!offer.ok) return offer;
  const picked = chooseSkills(offer.value, request);
  if (!picked.ok) return picked;
  if (as !== undefined && picked.value.length > 1)
    return refuse('usage', 'Only one skill at a time can get another name.');
  const loaded = await offer.value.load(picked.value, job);
  if (!loaded.ok) return loaded;
  const skills = loaded.value.map((skill) => ({ ...skill, name: as ?? skill.name }));
  const installing = { env, offer: offer.value, receivers, placement: placement.value, areNamed: !all };
  const chosen = await chooseArrivals(installing, skills, job);
  if (!chosen.ok) return chosen;
  const { arrivals, skipped } = chosen.value;
  const agreed =
    request.isUnattended && offer.value.isFetched ? await checkPowers(arrivals, receivers, job) : undefined;
  if (agreed && !agreed.ok) return agreed;

  const attempt = attemptFor(library, receivers, () => planInstall(installing, chosen.value));
  const placed = arrivals.map((arrival) => ({ ...arrival, placement: placement.value }));
  const foretold = new Map<string, LibraryView | undefined>();
  return ok({
    async attempt(dryRun) {
      const outcome = await attempt(dryRun);
      for (const view of dryRun && outcome.ok ? (to ? currentGrid(library) : receivers).views : [])
        foretold.set(view.host.id, await foretell(view, placed));
      return outcome;
    },
    simulate: (view) => foretold.get(view.host.id),
    extras: () => ({
      isFetched: offer.value.isFetched,
      skipped: skipped.map((each) => ({ host: receivers.areSeveral ? ALL_HOSTS : host.id, ...each })),
    }),
  });
}
