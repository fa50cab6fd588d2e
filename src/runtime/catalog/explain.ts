import { descriptionsOf, type Effect, type NamedSkill } from '../model/effect.ts';
import type { Switch } from '../model/intent.ts';
import { type Decision, formatWindow, isCut, UNIT_WORDS } from '../model/report.ts';
import type { Refusal } from '../model/result.ts';
import { blockingFault, realFileOf } from '../model/skill.ts';
import { counted, formatNumber, listed } from '../model/wording.ts';
import { compareCopies, type Likeness } from '../scan/fingerprint.ts';
import { copiesOf, type Row, type SkillRow } from './rows.ts';
import type { LibraryView } from './view.ts';
import { effectBetween } from './what-if.ts';
import { compareWindows } from './windows.ts';

export interface Explanation {
  /** Why it has its status. */
  cause: string;
  /** What would change that, other than a switch. */
  remedy?: string;
  /** What each switch that applies would do. */
  switches: readonly { action: Switch; outcome: string; effect: Effect; refusal?: Refusal }[];
  otherCopies: readonly { row: SkillRow; likeness: Likeness }[];
}

/** `brief` leaves out all that takes another selection to tell. */
export function explain(view: LibraryView, row: Row, brief = false): Explanation {
  if (!row.skill) return { cause: row.message, remedy: row.remedy, switches: [], otherCopies: [] };
  const others = copiesOf(view, row.id).filter(({ key }) => key !== row.key);
  return {
    ...(hostsOwnWords(view, row) ?? verdict(view, row, others, brief)),
    ...settingsDoubt(view, row),
    switches: (brief ? [] : switchesFor(view, row)).map((action) => {
      const { host, inventory, context, report } = view;
      const after = host.preview(inventory, { action, refs: [row.key], wholePlugins: row.skill.plugin !== undefined });
      const effect = effectBetween(report, after.ok ? host.select(after.value, context, view) : report);
      return after.ok
        ? { action, effect, outcome: outcome(row, action, effect, others) }
        : { action, effect, outcome: 'be refused', refusal: after };
    }),
    otherCopies: others.map((other) => ({ row: other, likeness: compareCopies(row.skill, other.skill) })),
  };
}

const placeOf = ({ report }: LibraryView, { rank, cost = 0 }: Decision) =>
  `The model sees it as entry ${rank} of ${report.advertisedCount}, for ${formatNumber(cost)} ${UNIT_WORDS[report.unit]}.`;

function hostsOwnWords(view: LibraryView, { decision }: SkillRow): Pick<Explanation, 'cause' | 'remedy'> | undefined {
  const { cause, remedy, reason } = decision;
  if (cause === undefined) return undefined;
  return { cause: reason === 'advertised' ? `${placeOf(view, decision)} ${cause}` : cause, remedy };
}

/** A skill that counts as enabled while the settings cannot be read may really be off. */
function settingsDoubt({ inventory }: LibraryView, { skill }: SkillRow): Pick<Explanation, 'remedy'> {
  const fault = blockingFault(inventory);
  return fault && skill.valid && skill.enabled ? { remedy: `${fault.message} ${fault.remedy}` } : {};
}

function verdict(
  view: LibraryView,
  row: SkillRow,
  others: readonly SkillRow[],
  brief: boolean,
): Pick<Explanation, 'cause' | 'remedy'> {
  const { host, report, inventory } = view;
  const { skill, decision } = row;
  const fault = blockingFault(inventory);
  const units = (amount = 0) => `${formatNumber(amount)} ${UNIT_WORDS[report.unit]}`;
  switch (decision.reason) {
    case 'advertised': {
      const place = placeOf(view, decision);
      if (!isCut(decision)) return { cause: place };
      const loss =
        decision.fit === 'name_only'
          ? 'There is no room for its description.'
          : 'The room runs out within its description.';
      if (brief) return { cause: `${place} ${loss}` };
      const window = widerWindow(view, row, ({ fit }) => fit === 'full');
      return {
        cause: `${place} ${loss}`,
        remedy: window ? `Its description fits in a ${window} window.` : 'To make room for it, disable other skills.',
      };
    }
    case 'budget': {
      const left = (report.budget ?? 0) - report.used;
      const room =
        (decision.needs ?? 0) > left
          ? `${formatNumber(left)} ${left === 1 ? 'is' : 'are'} left`
          : 'the catalog was full at its turn';
      const window = brief ? undefined : widerWindow(view, row, ({ reason }) => reason === 'advertised');
      return {
        cause: `It needs ${units(decision.needs)} and ${room}. ${host.wording.whenOmitted}`,
        remedy: window && `It fits in a ${window} window.`,
      };
    }
    case 'dormant':
      return {
        cause: `It stays out of the catalog until the model works on ${listed(skill.traits?.paths ?? [])}. It still loads by name, and a search finds it.`,
        remedy: 'To list it always, remove paths from its frontmatter.',
      };
    case 'manual':
      return {
        cause: 'It has disable-model-invocation, so only you can invoke it.',
        remedy: 'To offer it to the model, remove that field.',
      };
    case 'disabled':
      if (fault) return { cause: fault.message, remedy: fault.remedy };
      return { cause: `It is switched off, so ${host.label} neither lists nor loads it.` };
    case 'host_incompatible':
      return {
        cause: `It requires ${listed(decision.missing ?? [], 8)}, which the host does not offer.`,
        remedy: 'Offer that with --tools or --capabilities, or drop the requirement.',
      };
    case 'shadowed': {
      const winner = others.find(({ key }) => key === decision.shadowedBy)?.skill;
      if (winner && compareCopies(skill, winner) === 'same file')
        return { cause: `It is the same file as ${winner.ref}, which comes first.` };
      const dormant =
        winner?.enabled === false ? ' That copy is disabled but still shadows, so the model gets neither.' : '';
      return {
        cause: `${decision.shadowedBy} has the same id and comes first.${dormant}`,
        remedy: `To use this copy, ${host.wording.toUnshadow} or remove the other.`,
      };
    }
    case 'invalid': {
      const errors = skill.issues.filter(({ severity }) => severity === 'error');
      const causes = errors.map(({ line, message }) => `${line ? `Line ${line}: ` : ''}${message}`).join(' ');
      return { cause: `${host.label} skips it. ${causes}` };
    }
  }
}

function widerWindow(view: LibraryView, row: SkillRow, isEnough: (decision: Decision) => boolean): string | undefined {
  const index = view.report.decisions.indexOf(row.decision);
  const group = compareWindows(view).find(
    ({ windows, report }) =>
      windows[0] !== undefined &&
      (report.budget ?? 0) > (view.report.budget ?? 0) &&
      isEnough(report.decisions[index] as Decision),
  );
  return group && formatWindow(group.windows[0]);
}

function switchesFor({ host, inventory }: LibraryView, { skill }: SkillRow): Switch[] {
  if (!skill.valid || blockingFault(inventory)) return [];
  const toggle = skill.enabled ? 'disable' : 'enable';
  if (host.abilities.modes && skill.enabled && !skill.plugin) return [toggle, skill.mode ? 'enable' : 'name-only'];
  return host.abilities.pins ? [toggle, skill.pinned ? 'unpin' : 'pin'] : [toggle];
}

/** Completes "Pinning it would ...". */
function outcome(row: SkillRow, action: Switch, effect: Effect, others: readonly SkillRow[]): string {
  const isOwn = ({ ref }: { ref: string }) => ref === row.key;
  // A host may keep one switch for all the rows that lead to one file.
  const twins = new Set(
    others.filter(({ skill }) => realFileOf(skill) === realFileOf(row.skill)).map(({ key }) => key),
  );
  const isSwitched = ({ ref }: NamedSkill) => ref === row.key || twins.has(ref);
  const switched = (decisions: readonly NamedSkill[]) =>
    listed([
      ...(decisions.some(isOwn) ? ['it'] : []),
      ...decisions.filter(({ ref }) => twins.has(ref)).map(({ name }) => `${name} (the same file)`),
    ]);
  const entered = effect.entered.filter((decision) => !isSwitched(decision));
  const left = effect.left.filter((decision) => !isSwitched(decision));
  const grew = effect.grew.filter((decision) => !isOwn(decision));
  const shrank = effect.shrank.filter((decision) => !isOwn(decision));
  const named = (skills: readonly NamedSkill[]) =>
    listed(skills.map(({ ref, name }) => (name === row.name ? ref : name)));
  const parts = [
    ...(effect.entered.some(isSwitched) ? [`bring ${switched(effect.entered)} in`] : []),
    ...(effect.left.some(isSwitched) ? [`take ${switched(effect.left)} out`] : []),
    ...(left.length > 0 ? [`push out ${named(left)}`] : []),
    ...(entered.length > 0 ? [`let in ${named(entered)}`] : []),
    ...(effect.grew.some(isOwn) ? ['bring its description back'] : []),
    ...(effect.shrank.some(isOwn) ? ['drop its description'] : []),
    ...(grew.length > 0 ? [`lengthen ${descriptionsOf(grew)}`] : []),
    ...(shrank.length > 0 ? [`shorten ${descriptionsOf(shrank)}`] : []),
  ];
  const stillShadowed = others.filter(({ key, skill }) => skill.shadowedBy === row.key && !twins.has(key)).length;
  const heirs =
    action === 'disable' && stillShadowed > 0
      ? `; ${counted(stillShadowed, 'copy', 'copies')} would stay shadowed`
      : '';
  if (parts.length > 0) return `${parts.join(parts.length > 2 ? ', ' : ' and ')}${heirs}`;
  return `${row.status === 'advertised' ? 'keep it in' : 'not change the catalog'}${heirs}`;
}
