// Runs a host's description of its switches. A preview applies the host's edit in memory, a plan applies the same edit to
// bytes, and an undo inverts its keys, so the three cannot disagree.

import { findCommonProject } from '../disk/write-target.ts';
import { groupBy } from '../model/collections.ts';
import type { Environment } from '../model/environment.ts';
import { describeValues, type Intent, switchesIn } from '../model/intent.ts';
import { type KeyChange, nameTargets, type Plan, type PlannedEdit } from '../model/plan.ts';
import { pluginOf } from '../model/plugin.ts';
import { POWER_WORDS } from '../model/power.ts';
import { ok, type Result, refuse, refuseFor } from '../model/result.ts';
import { blockingFault, type Discovery, type Inventory, type Skill, withSwitchState } from '../model/skill.ts';
import { counted, listed } from '../model/wording.ts';
import { collapseKeys, invertKeys } from '../settings/keys.ts';
import { checkLinks, type KeyEdit, type Settings } from '../settings/store.ts';
import type { HostInventory, SwitchingDescription, SwitchRequest } from './description.ts';
import {
  namePlugins,
  noteOnPlugins,
  toRequests,
  whyInvalid,
  whyNotSwitched,
  whyPluginNotSwitched,
  whyUnsupported,
  withoutSettledPlugins,
} from './switch-requests.ts';

const ALREADY_SO = 'It was so already, and the settings stay as they are.';

/** An intent carried out in memory. */
interface Trial<HostSettings> {
  after: HostInventory<HostSettings>;
  edits: readonly KeyEdit[];
  requests: readonly SwitchRequest[];
}

/** The methods of a `Host` that read and change its settings. */
export class Switching<HostSettings extends Settings> {
  readonly #host: SwitchingDescription<HostSettings>;

  constructor(host: SwitchingDescription<HostSettings>) {
    this.#host = host;
  }

  /** Applies the duplicate rule, and the settings as they are on disk now. */
  resolve(env: Environment, discovery: Discovery): HostInventory<HostSettings> {
    const { settings: store, switches, duplicates } = this.#host;
    const settings = store.read(env, discovery);
    const stateOf = switches.stateOf(settings);
    const skills = discovery.skills.map((found) => withSwitchState(found, stateOf(found)));
    duplicates.mark(skills, settings, discovery);
    switches.annotate?.(skills, settings);
    const { state, configuresWindow, reviews = [] } = settings;
    const notes = discovery.notes ? [...(settings.notes ?? []), ...discovery.notes] : settings.notes;
    return { ...discovery, skills, state, notes, configuresWindow, reviews, settings, found: discovery.skills };
  }

  /** The inventory as the intent's edits would leave it, even where the host would then ignore some of them. */
  simulate(inventory: Inventory, intent: Intent): Inventory {
    const trial = this.#try(inventory as HostInventory<HostSettings>, intent);
    return trial.ok ? trial.value.after : inventory;
  }

  /** As `simulate`, but it refuses all that a plan would. */
  preview(inventory: Inventory, intent: Intent): Result<Inventory> {
    const trial = this.#tryStrictly(inventory as HostInventory<HostSettings>, intent);
    return trial.ok ? ok(trial.value.after) : trial;
  }

  async plan(env: Environment, discovery: Discovery, intent: Intent): Promise<Result<Plan>> {
    const before = this.resolve(env, discovery);
    const trial = this.#tryStrictly(before, intent);
    if (!trial.ok) return trial;
    const edits: PlannedEdit[] = [];
    for (const edit of mergeByFile(env, trial.value.edits)) {
      const written = await this.#host.settings.planWrite(env, before.settings, edit);
      if (!written.ok) return written;
      edits.push({ ...written.value, onlyIn: edit.onlyIn, byName: edit.byName });
    }
    return ok({ action: intent.action, edits, ...this.#describe(before, trial.value, intent) });
  }

  async planRestore(env: Environment, discovery: Discovery, path: string, keys: readonly KeyChange[]) {
    const { settings: store, switches, label } = this.#host;
    const file = store.files(env).find((each) => each.path === path);
    if (!file) return refuse('not_read', `${label} no longer reads ${path}.`, 'Set its variables as they were then.');
    const before = this.resolve(env, discovery);
    const inverse = switches.invert?.(before, keys) ?? ok(invertKeys(keys));
    return inverse.ok ? store.planWrite(env, before.settings, { file, keys: inverse.value }) : inverse;
  }

  checkWritable(env: Environment, path: string): Result<unknown> {
    const store = this.#host.settings;
    const file = store.files(env).find((each) => each.path === path);
    if (!file) return ok(true);
    const hostCheck = store.checkWritable?.(file);
    return hostCheck?.ok === false ? hostCheck : checkLinks(file);
  }

  #try(before: HostInventory<HostSettings>, intent: Intent): Result<Trial<HostSettings>> {
    const { switches, budgetSettings, label } = this.#host;
    if (intent.action === 'set') {
      const edits =
        budgetSettings?.edit(before.settings, intent) ?? refuse('unsupported', `${label} has no budget settings.`);
      return edits.ok ? ok({ after: this.#apply(before, edits.value), edits: edits.value, requests: [] }) : edits;
    }
    const requests = toRequests(before, intent);
    if (!requests.ok) return requests;
    const edits: KeyEdit[] = [];
    let after = before;
    for (const request of requests.value) {
      const more = switches.edit(after, withoutSettledPlugins(this.#host, after, request));
      if (!more.ok) return more;
      edits.push(...more.value);
      after = this.#apply(after, more.value);
    }
    return ok({ after, edits, requests: requests.value });
  }

  /** As `#try`, and refuses an intent that is unsupported, may not be written, or would have no effect. */
  #tryStrictly(before: HostInventory<HostSettings>, intent: Intent): Result<Trial<HostSettings>> {
    const { switches, budgetSettings } = this.#host;
    const unsupported = this.#whyUnsupported(intent);
    if (unsupported) return refuse('unsupported', unsupported);
    const fault = blockingFault(before);
    if (fault) return refuseFor(fault);
    const trial = this.#try(before, intent);
    if (!trial.ok) return trial;

    const { after, edits, requests } = trial.value;
    const refusals = [
      ...edits.map(({ file }) => (file.fault ? refuseFor(file.fault) : checkLinks(file))),
      intent.action === 'set' ? budgetSettings?.whyNoEffect(before.settings, after.settings, intent) : undefined,
      whyInvalid(before, requests),
      whyPluginNotSwitched(this.#host, after, requests),
      ...requests.map((request) => switches.whyNoEffect?.(before, after, request)),
      whyNotSwitched(after, requests),
    ];
    return refusals.find((refusal) => refusal?.ok === false) ?? trial;
  }

  #apply(inventory: HostInventory<HostSettings>, edits: readonly KeyEdit[]): HostInventory<HostSettings> {
    const { settings: store, switches, duplicates } = this.#host;
    const settings = edits.reduce(
      (earlier, edit) => (edit.keys.length > 0 ? store.apply(earlier, edit) : earlier),
      inventory.settings,
    );
    if (settings === inventory.settings) return inventory;
    const stateOf = switches.stateOf(settings);
    // A skill that stays as it is keeps its identity, which lets a selection reuse its decision.
    const skills = inventory.skills.map((skill, index) => {
      const { enabled, pinned, mode, needsReview = false, error } = stateOf(skill);
      const valid = !error && inventory.found[index]?.valid === true;
      const shadowedBy = duplicates.winnerUnder ? duplicates.winnerUnder(settings, index, skill) : skill.shadowedBy;
      const isSame =
        enabled === skill.enabled && pinned === skill.pinned && mode === skill.mode && valid === skill.valid;
      if (isSame && needsReview === skill.needsReview && shadowedBy === skill.shadowedBy) return skill;
      return { ...skill, enabled, pinned, mode, needsReview, valid, shadowedBy };
    });
    return { ...inventory, skills, reviews: settings.reviews ?? [], settings };
  }

  #whyUnsupported(intent: Intent): string | undefined {
    const parts = 'also' in intent ? switchesIn(intent) : [intent];
    return parts.map((part) => whyUnsupported(this.#host, part)).find(Boolean);
  }

  /** All that each switch for a whole kind of power now stops, or lets act again. */
  #noteOnPowers(before: HostSettings, after: HostSettings): string[] {
    const [earlier = [], later = []] = [before, after].map((settings) => this.#host.budgetSettings?.list(settings));
    return later.flatMap(({ stops, value }, index) => {
      if (!stops || value === earlier[index]?.value) return [];
      return value === stops.value ? stops.reach : `${this.#host.label} runs ${POWER_WORDS[stops.kind][1]} again.`;
    });
  }

  #describe(
    before: HostInventory<HostSettings>,
    { after, requests }: Trial<HostSettings>,
    intent: Intent,
  ): Omit<Plan, 'action' | 'edits'> {
    const unchanged = after === before ? [ALREADY_SO] : [];
    if (intent.action === 'set') {
      const notes = after === before ? unchanged : this.#noteOnPowers(before.settings, after.settings);
      return { subject: describeValues(intent.values), refs: [], notes };
    }
    const { covers, describe } = this.#host.switches;
    const targets = [...new Set(requests.flatMap((request) => request.targets.map(({ ref }) => ref)))];
    const named = new Set(targets);
    const skills = before.skills.filter(({ ref }) => named.has(ref));
    const shared = new Set(skills.map((skill) => covers?.keyOf(skill)));
    shared.delete(undefined);
    const sharesSwitch = (skill: Skill) => skill.valid && shared.has(covers?.keyOf(skill));
    const isSwitched = (skill: Skill, index: number) => after.skills[index]?.enabled !== skill.enabled;
    const covered = before.skills.filter(
      (skill, index) => named.has(skill.ref) || sharesSwitch(skill) || isSwitched(skill, index),
    );
    const others = after === before ? [] : covered.filter((skill) => !named.has(skill.ref) && sharesSwitch(skill));
    const othersNote = `The setting holds for ${covers?.what}, so it also covers ${others.length > 3 ? counted(others.length, 'other skill') : listed(others.map(({ ref }) => ref))}.`;
    const described = describe?.(before, after, requests);
    const plugins = requests.flatMap((request) => request.plugins ?? []);
    const switched = requests.flatMap((request) => withoutSettledPlugins(this.#host, before, request).plugins ?? []);
    const pluginNotes =
      after === before ? [] : noteOnPlugins(switched, before, pluginOf, this.#host.plugins?.otherParts);
    const subjects = [
      ...(skills.length > 0 || plugins.length === 0 ? [described?.subject ?? nameTargets(skills, before)] : []),
      ...(plugins.length > 0 ? [namePlugins(plugins, this.#host.plugins?.noun)] : []),
    ];
    return {
      refs: covered.map(({ ref }) => ref),
      targets,
      ...described,
      subject: intent.action === 'dismiss' ? (requests[0]?.reviewed ?? intent.id) : listed(subjects),
      notes: [...unchanged, ...pluginNotes, ...(described?.notes ?? []), ...(others.length > 0 ? [othersNote] : [])],
    };
  }
}

/** One edit for each file. It is confined to a project only if all of its parts are. */
function mergeByFile(env: Environment, edits: readonly KeyEdit[]): (KeyEdit & { onlyIn?: string })[] {
  const byFile = groupBy(
    edits.filter(({ keys }) => keys.length > 0),
    ({ file }) => file.path,
  );
  return Array.from(byFile.values(), (parts) => {
    const { file } = parts[0] as KeyEdit;
    const projects = parts.map(({ skillFiles }) => (skillFiles ? findCommonProject(env, skillFiles) : file.project));
    return {
      file,
      keys: collapseKeys(parts.flatMap(({ keys }) => keys)),
      onlyIn: projects.includes(undefined) ? undefined : projects[0],
      byName: parts.some(({ byName }) => byName),
    };
  });
}
