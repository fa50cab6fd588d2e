// The bundled skills differ by account and version, so the newest logged listing corrects the table of them.
// A log shows one session in the past. Each rule here keeps it from outweighing something that is newer.
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { journalFile } from '../../environment.ts';
import { statOrNothing } from '../../files.ts';
import type { FoundSkill } from '../../model/skill.ts';
import {
  BUNDLED,
  type BundledEntry,
  bundledSkills,
  RESERVED_IDS,
  SUBSCRIPTION_SKILL,
  VARIABLES_AGAINST,
  WORKFLOW_SKILL,
} from './bundled.ts';
import { DEFAULT_CAP } from './measure.ts';
import { type LoggedEntry, type LoggedListing, ownOfSkill } from './own.ts';
import { CHECKED_VERSION, loginFileOf } from './places.ts';
import { isLoaded, sessionOf } from './session.ts';
import { type Layers, readLayers } from './settings-file.ts';
import type { ClientState, Login } from './state-file.ts';

/** The client updates itself, so a log of an older version stands for the installed one only this long. */
const OLD_VERSION_MS = 7 * 24 * 60 * 60 * 1000;

/** The names of plugins' and servers' entries have other characters. */
const BUNDLED_NAME = /^[a-z][a-z0-9-]*$/;

const TABLE = new Map(BUNDLED.map((entry, place) => [entry.id, { ...entry, place }]));

function isEarlier(version: string, than: string | undefined): boolean {
  const [a, b] = [version, than ?? ''].map((text) => text.split('.').map((part) => Number.parseInt(part, 10) || 0));
  const differences = [0, 1, 2].map((at) => (a?.[at] ?? 0) - (b?.[at] ?? 0));
  return (differences.find(Boolean) ?? 0) < 0;
}

/** Whether the table is likely nearer to the installed client than this log. */
function isOutdated({ version, ts }: LoggedListing, state: ClientState): boolean {
  if (version === undefined || !isEarlier(version, CHECKED_VERSION)) return false;
  return Date.now() - ts > OLD_VERSION_MS || isEarlier(version, state.version);
}

/** Whether a skill of the user's, here or in the logged project, has this id and so would stand in for a bundled one. */
function replacementTest({ cwd }: LoggedListing, skills: readonly FoundSkill[]) {
  const isThere = (file: string) => cwd !== undefined && fs.existsSync(path.join(cwd, '.claude', file));
  return (id: string) =>
    skills.some(
      (skill) => skill.id === id && !ownOfSkill(skill).hidden && !(skill.scope === 'project' && RESERVED_IDS.has(id)),
    ) ||
    (!RESERVED_IDS.has(id) && [`skills/${id}`, `commands/${id}.md`].some(isThere));
}

/**
 * The end of a listing, from the first skill of the table on. Bundled skills come last, so whatever stands before that
 * may have been the user's, even if it is gone now.
 */
function bundledPartOf({ entries, version }: LoggedListing, isReplaced: (id: string) => boolean): LoggedEntry[] {
  const known = entries
    .filter(({ name }) => TABLE.has(name) && !isReplaced(name))
    .sort((a, b) => (TABLE.get(a.name)?.place ?? 0) - (TABLE.get(b.name)?.place ?? 0));
  const [first, second] = known;
  if (!first) return [];
  const hasTableSize = (entry?: LoggedEntry) => entry && entry.size?.width === TABLE.get(entry.name)?.size.width;
  const [at, next] = [entries.indexOf(first), second ? entries.indexOf(second) : entries.length];
  // A deleted skill of the user's may have had the very name of the first bundled one.
  const isDoubtful = !hasTableSize(first) && (next !== at + 1 || (version === CHECKED_VERSION && hasTableSize(second)));
  return entries.slice(isDoubtful && second ? next : at).filter(({ name }) => BUNDLED_NAME.test(name));
}

function entryOf({ name: id, size, capped }: LoggedEntry, isProtected: boolean): BundledEntry {
  const known = TABLE.get(id);
  // Text that a lower cap has cut tells less than the table.
  const isTelling = size && (!capped || !known || size.length >= DEFAULT_CAP);
  if (!isTelling) return known ?? { id, isProtected, size: { length: 0, width: 0 } };
  return {
    id,
    isProtected: known?.isProtected ?? isProtected,
    size: capped ? { ...size, length: size.length + 1 } : size,
  };
}

/** Whether the settings or the login may have been different when the log was written. */
function hasChangedSince(ts: number, env: Environment, { files }: Layers): boolean {
  const isNewer = (file: string) => (statOrNothing(file, fs.statSync)?.mtimeMs ?? 0) > ts;
  // A deleted file leaves its time on its folder. An undo may have deleted the folder too.
  const traceOf = (file: string) =>
    [file, path.dirname(file)].find((place) => fs.existsSync(place)) ?? journalFile(env);
  return isNewer(loginFileOf(env)) || files.some((file) => isNewer(traceOf(file.path)));
}

/** The skills of the table that the client lacks: those that the log omits, where no switch can have hidden them. */
function lackedIn(listing: LoggedListing, env: Environment, state: ClientState) {
  const names = new Set(listing.entries.map(({ name }) => name));
  const omitted = bundledSkills(BUNDLED.filter(({ id }) => !names.has(id)));
  const there = { ...env, project: listing.cwd ?? env.project };
  const layers = readLayers(there, state.variables);
  const session = sessionOf(layers, { plugins: [], agents: [], account: { isPro: false, mustAskForWorkflows: false } });
  const isOn = (skill: FoundSkill) =>
    isLoaded(skill, session) && !/^(off|user)/.test(session.overrides.get(skill.id)?.value ?? '');
  // A variable leaves no trace of when it was set, and the checked version is known to have these.
  const mayBeByVariable = ({ id }: FoundSkill) => listing.version === CHECKED_VERSION && VARIABLES_AGAINST.has(id);
  const ids = new Set(omitted.filter((skill) => isOn(skill) && !mayBeByVariable(skill)).map(({ id }) => id));
  return { ids, isCertain: !hasChangedSince(listing.ts, there, layers), wantedWorkflows: session.wantsWorkflows };
}

interface Evidence {
  listing: LoggedListing | undefined;
  state: ClientState;
  login: Login;
  /** All but the bundled ones. */
  skills: readonly FoundSkill[];
}

/** The bundled skills of a new session in the listing's order, and what else depends on the account. */
export function bundledFor(env: Environment, { listing, state, login, skills }: Evidence) {
  const isReplaced = listing ? replacementTest(listing, skills) : () => false;
  const logged = listing && !isOutdated(listing, state) ? bundledPartOf(listing, isReplaced) : [];
  const hasLogged = (id: string) => logged.some(({ name }) => name === id);
  const wasSubscriber = listing?.isSubscriber ?? hasLogged(SUBSCRIPTION_SKILL);
  // Only macOS keeps a login outside its file, so elsewhere a login without one has ended.
  const hasLoggedOut = listing?.isSubscriber && env.platform !== 'darwin';
  const isSubscriber = login.isSubscriber ?? (wasSubscriber && !hasLoggedOut);
  // A session without any of the usual skills had them switched off, perhaps by a flag.
  const isWhole = logged.some(({ name }) => TABLE.get(name)?.isProtected && !TABLE.get(name)?.plugin);
  const tellsWhich = listing && isWhole && isSubscriber === wasSubscriber;
  const lacked = tellsWhich ? lackedIn(listing, env, state) : undefined;

  const lacksWorkflows = isSubscriber && lacked?.ids.has(WORKFLOW_SKILL);
  const isPro = login.plan === undefined ? Boolean(lacksWorkflows) : login.plan === 'pro';
  const hadWorkflowsUnasked = lacked?.isCertain && !lacked.wantedWorkflows && hasLogged(WORKFLOW_SKILL);
  const isLacked = (id: string) =>
    (id === SUBSCRIPTION_SKILL && !isSubscriber) ||
    (lacked?.isCertain && lacked.ids.has(id) && !(isPro && id === WORKFLOW_SKILL));

  const entries: BundledEntry[] = [];
  for (const entry of logged) {
    const known = TABLE.get(entry.name);
    // The client's commands follow its skills, and only they can lose their text.
    const isProtected = entries.at(-1)?.isProtected ?? true;
    if (known && isReplaced(entry.name)) entries.push(known);
    else if (known || tellsWhich) entries.push(entryOf(entry, isProtected));
  }
  let place = 0;
  for (const entry of BUNDLED) {
    const at = entries.findIndex(({ id }) => id === entry.id);
    if (at < 0) entries.splice(place, 0, entry);
    place = (at < 0 ? place : at) + 1;
  }
  return {
    skills: bundledSkills(entries.filter(({ id }) => !isLacked(id))),
    account: { isPro, mustAskForWorkflows: isPro && !hadWorkflowsUnasked },
  };
}
