// What Claude Code records about the user: its state file and the kind of login. With the newest logged listing, these
// tell which bundled skills this account and version have.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsUpTo, readStart, resolveStartFolder, tryStat } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import { type Environment, journalFile } from '../../model/environment.ts';
import { jsonOrNothing } from '../../model/json.ts';
import type { FoundSkill } from '../../model/skill.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import type { Scanner } from '../../scan/scanner.ts';
import { asRecord, asText } from '../../settings/json.ts';
import {
  BUNDLED,
  type BundledEntry,
  bundledSkills,
  DISABLING_VARIABLES,
  RESERVED_IDS,
  SUBSCRIPTION_SKILL,
  WORKFLOW_SKILL,
} from './bundled.ts';
import { DEFAULT_CAP } from './catalog.ts';
import { isSet, type MergedSettings } from './merged-settings.ts';
import { cloudProvider } from './models.ts';
import { CHECKED_VERSION, findCheckout, loginFilePath, stateFilePath } from './paths.ts';
import { type Layers, type ListingVariables, listingVariables, readLayers } from './settings-file.ts';
import { buildSetup, isLoaded } from './setup.ts';
import { type LoggedEntry, type LoggedListing, skillData, type Usage } from './types.ts';

/** Above the usual limit, since the state file grows with each project that the client has seen. */
const LARGEST_STATE = 128 * 1024 * 1024;

interface ClientState {
  usage: Usage[];
  variables: ListingVariables;
  /** The newest version of the client that the user has started in a terminal. */
  version?: string;
}

function readFields(file: string): Record<string, unknown> {
  try {
    return asRecord(jsonOrNothing(readStart(file, LARGEST_STATE).bytes.toString()));
  } catch {
    // The client also goes on without a file that it cannot read.
    return {};
  }
}

function toClientState(fields: Record<string, unknown>): ClientState {
  const usage = Object.entries(asRecord(fields.skillUsage)).flatMap(([id, counter]): Usage[] => {
    const { usageCount, lastUsedAt } = asRecord(counter);
    return typeof usageCount === 'number' && typeof lastUsedAt === 'number' ? [[id, usageCount, lastUsedAt]] : [];
  });
  return { usage, variables: listingVariables(asRecord(fields.env)), version: asText(fields.lastReleaseNotesSeen) };
}

/**
 * Reads ~/.claude.json. The client rewrites it all the time, so it is not watched, and each scan takes what is there.
 */
export function readClientState(env: Environment, scanner: Scanner): ClientState {
  const file = stateFilePath(env);
  const stats = tryStat(file);
  if (!stats) return toClientState({});
  const table = scanner.table<ClientState>(`claude state ${file}`);
  const state = table.getOrRead(file, fingerprintOf(stats), () => toClientState(readFields(file)));
  table.save();
  return state;
}

/** What the client has recorded of the project. Trust in a folder above the repository does not reach into it. */
export function readProjectState(env: Environment) {
  const projects = asRecord(readFields(stateFilePath(env)).projects);
  const start = resolveStartFolder(env);
  const checkout = findCheckout(start);
  const folders = [checkout, ...ancestorsUpTo(start, (folder) => fs.existsSync(path.join(folder, '.git')))];
  return {
    isTrusted:
      env.trustsProject || folders.some((folder) => asRecord(projects[folder]).hasTrustDialogAccepted === true),
    disabledServers: [asRecord(projects[checkout]).disabledMcpServers].flat(),
  };
}

interface Login {
  /** Whether a new session runs on a claude.ai subscription. Absent where nothing on the disk tells. */
  isSubscriber?: boolean;
  /** Such as `pro` or `max`. */
  plan?: string;
}

/** An API key or a cloud provider beats a login. Of the file with the login, only the name of the plan is kept. */
export function readLogin(env: Environment, scanner: Scanner, settings: MergedSettings): Login {
  const { variables, hasKeyHelper } = settings;
  if (
    cloudProvider(settings) ||
    hasKeyHelper ||
    isSet(variables.ANTHROPIC_API_KEY) ||
    isSet(variables.ANTHROPIC_AUTH_TOKEN)
  )
    return { isSubscriber: false };
  if (isSet(variables.CLAUDE_CODE_OAUTH_TOKEN)) return { isSubscriber: true };
  const file = loginFilePath(env);
  const login = scanner.tryStat(file) && readFields(file).claudeAiOauth;
  return isRecord(login) ? { isSubscriber: true, plan: asText(login.subscriptionType) } : {};
}

/** The client updates itself, so a log from an older version is trusted only for this long. */
const OLD_VERSION_MS = 7 * 24 * 60 * 60 * 1000;

/**
 * What a bundled skill's name looks like. Names from plugins and MCP servers have other characters, such as a colon.
 */
const BUNDLED_NAME = /^[a-z][a-z0-9-]*$/;

/** skilltop's table of bundled skills by id, each with its position in the listing. */
const TABLE = new Map(BUNDLED.map((entry, position) => [entry.id, { ...entry, position }]));

function isOlderVersion(version: string, than: string | undefined): boolean {
  const [a, b] = [version, than ?? ''].map((text) => text.split('.').map((part) => Number.parseInt(part, 10) || 0));
  const differences = [0, 1, 2].map((at) => (a?.[at] ?? 0) - (b?.[at] ?? 0));
  return (differences.find(Boolean) ?? 0) < 0;
}

/** Whether the table probably describes the installed client better than this log does. */
function isOutdated({ version, ts }: LoggedListing, state: ClientState): boolean {
  if (version === undefined || !isOlderVersion(version, CHECKED_VERSION)) return false;
  return Date.now() - ts > OLD_VERSION_MS || isOlderVersion(version, state.version);
}

/**
 * Gives a test of whether a skill of the user's, here or in the logged project, replaces the bundled skill with an id.
 */
function replacementTest({ cwd }: LoggedListing, skills: readonly FoundSkill[]) {
  const existsInLoggedProject = (file: string) => cwd !== undefined && fs.existsSync(path.join(cwd, '.claude', file));
  return (id: string) =>
    skills.some(
      (skill) => skill.id === id && !skillData(skill).hidden && !(skill.scope === 'project' && RESERVED_IDS.has(id)),
    ) ||
    (!RESERVED_IDS.has(id) && [`skills/${id}`, `commands/${id}.md`].some(existsInLoggedProject));
}

/**
 * The logged entries that were bundled skills. They come last in a listing, so this takes all from the first one that
 * the table knows. Earlier entries may be skills of the user's that have since been deleted.
 */
function bundledTail({ entries, version }: LoggedListing, isReplaced: (id: string) => boolean): LoggedEntry[] {
  const known = entries
    .filter(({ name }) => TABLE.has(name) && !isReplaced(name))
    .sort((a, b) => (TABLE.get(a.name)?.position ?? 0) - (TABLE.get(b.name)?.position ?? 0));
  const [first, second] = known;
  if (!first) return [];
  const hasTableSize = (entry?: LoggedEntry) => entry && entry.size?.width === TABLE.get(entry.name)?.size.width;
  const [at, next] = [entries.indexOf(first), second ? entries.indexOf(second) : entries.length];
  // The first match may itself be a deleted skill of the user's, if its size is wrong. Then start at the second.
  const isDoubtful = !hasTableSize(first) && (next !== at + 1 || (version === CHECKED_VERSION && hasTableSize(second)));
  return entries.slice(isDoubtful && second ? next : at).filter(({ name }) => BUNDLED_NAME.test(name));
}

/** A bundled skill with the size that was logged for it, or the size from the table where the log says less. */
function toBundledEntry({ name: id, size, capped }: LoggedEntry, isProtected: boolean): BundledEntry {
  const known = TABLE.get(id);
  // A description that a lowered cap has cut does not show its true size.
  const hasTrueSize = size && (!capped || !known || size.length >= DEFAULT_CAP);
  if (!hasTrueSize) return known ?? { id, isProtected, size: { length: 0, width: 0 } };
  return {
    id,
    isProtected: known?.isProtected ?? isProtected,
    // A cut description was longer than what the log has of it, by one character at least.
    size: capped ? { ...size, length: size.length + 1 } : size,
  };
}

/** Whether the settings or the login may have been different when the log was written. */
function hasChangedSince(ts: number, env: Environment, { files }: Layers): boolean {
  const isNewer = (file: string) => (tryStat(file)?.mtimeMs ?? 0) > ts;
  // Deleting a file changes its folder's time. If the folder is gone too, an undo may have done it, so the journal's
  // time counts.
  const changeMarker = (file: string) =>
    [file, path.dirname(file)].find((each) => fs.existsSync(each)) ?? journalFile(env);
  return isNewer(loginFilePath(env)) || files.some((file) => isNewer(changeMarker(file.path)));
}

/**
 * The skills of the table that the logged client did not have: the log omits them, and no setting explains that. This
 * is certain only if the settings have not changed since.
 */
function findMissingSkills(listing: LoggedListing, env: Environment, state: ClientState) {
  const names = new Set(listing.entries.map(({ name }) => name));
  const omitted = bundledSkills(BUNDLED.filter(({ id }) => !names.has(id)));
  const loggedEnv = { ...env, project: listing.cwd ?? env.project };
  const layers = readLayers(loggedEnv, state.variables);
  const setup = buildSetup(layers, { plugins: [], agents: [], account: { isPro: false, mustAskForWorkflows: false } });
  const isHidden = (override?: string) => override === 'off' || override === 'user-invocable-only';
  const isOn = (skill: FoundSkill) => isLoaded(skill, setup) && !isHidden(setup.overrides.get(skill.id)?.value);
  // The checked version is known to have these skills, so a variable that has since been unset must have hidden them.
  const mayBeHiddenByVariable = ({ id }: FoundSkill) =>
    listing.version === CHECKED_VERSION && DISABLING_VARIABLES.has(id);
  const ids = new Set(omitted.filter((skill) => isOn(skill) && !mayBeHiddenByVariable(skill)).map(({ id }) => id));
  return { ids, isCertain: !hasChangedSince(listing.ts, loggedEnv, layers), wantedWorkflows: setup.wantsWorkflows };
}

/** Adds each skill of the table that `entries` lacks, after the one that precedes it in the table. */
function insertUnlogged(entries: BundledEntry[]): void {
  let position = 0;
  for (const entry of BUNDLED) {
    const at = entries.findIndex(({ id }) => id === entry.id);
    if (at < 0) entries.splice(position, 0, entry);
    position = (at < 0 ? position : at) + 1;
  }
}

/** What is known about the account and the installed client. */
interface Evidence {
  listing: LoggedListing | undefined;
  state: ClientState;
  login: Login;
  /** All skills but the bundled ones. */
  skills: readonly FoundSkill[];
}

/**
 * The bundled skills of a new session in the listing's order, and what else depends on the account. The newest log
 * corrects skilltop's table, but it shows the past, so anything newer on the disk beats it.
 */
export function inferBundledSkills(env: Environment, { listing, state, login, skills }: Evidence) {
  const isReplaced = listing ? replacementTest(listing, skills) : () => false;
  const logged = listing && !isOutdated(listing, state) ? bundledTail(listing, isReplaced) : [];
  const hasLogged = (id: string) => logged.some(({ name }) => name === id);
  const wasSubscriber = listing?.isSubscriber ?? hasLogged(SUBSCRIPTION_SKILL);
  // macOS may keep the login in the keychain. Elsewhere, a missing login file means that the user has logged out.
  const hasLoggedOut = listing?.isSubscriber && env.platform !== 'darwin';
  const isSubscriber = login.isSubscriber ?? (wasSubscriber && !hasLoggedOut);
  // A log with none of the usual bundled skills says nothing about which exist: a flag may have switched them all off.
  const hasUsualSkills = logged.some(({ name }) => TABLE.get(name)?.isProtected && !TABLE.get(name)?.plugin);
  const isLogConclusive = listing && hasUsualSkills && isSubscriber === wasSubscriber;
  const missing = isLogConclusive ? findMissingSkills(listing, env, state) : undefined;

  // Only the Pro plan is without workflows by default, so their absence gives the plan away.
  const lacksWorkflows = isSubscriber && missing?.ids.has(WORKFLOW_SKILL);
  const isPro = login.plan === undefined ? Boolean(lacksWorkflows) : login.plan === 'pro';
  const hadWorkflowsByDefault = missing?.isCertain && !missing.wantedWorkflows && hasLogged(WORKFLOW_SKILL);
  const isMissing = (id: string) =>
    (id === SUBSCRIPTION_SKILL && !isSubscriber) ||
    (missing?.isCertain && missing.ids.has(id) && !(isPro && id === WORKFLOW_SKILL));

  const entries: BundledEntry[] = [];
  for (const entry of logged) {
    const known = TABLE.get(entry.name);
    // A skill that the table lacks is protected if its predecessor is, since the unprotected ones all come last.
    const isProtected = entries.at(-1)?.isProtected ?? true;
    if (known && isReplaced(entry.name)) entries.push(known);
    else if (known || isLogConclusive) entries.push(toBundledEntry(entry, isProtected));
  }
  insertUnlogged(entries);
  return {
    skills: bundledSkills(entries.filter(({ id }) => !isMissing(id))),
    account: { isPro, mustAskForWorkflows: isPro && !hadWorkflowsByDefault },
  };
}
