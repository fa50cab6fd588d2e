// Why a row has its verdict, and what each switch would do to the catalog.
import type { Effect } from '../model/effect.ts';
import type { Switch } from '../model/intent.ts';
import { describeAtLine } from '../model/problem.ts';
import { type Decision, formatWindow, isCut, type SkillSelectionReport, toTokens } from '../model/report.ts';
import type { Refusal } from '../model/result.ts';
import { findMisreading } from '../model/row.ts';
import { blockingFault, realFileOf } from '../model/skill.ts';
import { formatNumber, listed } from '../model/wording.ts';
import { compareCopies, type Likeness } from '../scan/fingerprint.ts';
import { copiesOf, type Row, type SkillRow } from './rows.ts';
import type { LibraryView } from './view.ts';
import { effectBetween } from './what-if.ts';
import { compareWindows } from './windows.ts';

interface WhatIf {
  action: Switch;
  effect: Effect;
  /** What the catalog would cost less, in the host's unit. */
  saving: number;
  /** How many other files would stay shadowed by it, though it is off. */
  stillShadowed: number;
  refusal?: Refusal;
}

export interface Explanation {
  /** Why it has its verdict. */
  cause: string;
  /** What would change that, other than a switch. */
  remedy?: string;
  /** What each switch that applies would do. */
  switches: readonly WhatIf[];
  otherCopies: readonly { row: SkillRow; likeness: Likeness }[];
}

/** `brief` leaves out all that takes another selection to tell. */
export function explain(view: LibraryView, row: Row, brief = false): Explanation {
  if (!row.skill) return { cause: row.message, remedy: row.remedy, switches: [], otherCopies: [] };
  const others = copiesOf(view, row.id).filter(({ key }) => key !== row.key);
  const misreading = row.verdict === 'misread' && findMisreading(row.skill);
  return {
    ...(misreading ? { cause: describeAtLine(misreading) } : (hostsOwnWords(row) ?? verdict(view, row, others, brief))),
    ...settingsDoubt(view, row),
    switches: (brief ? [] : switchesFor(view, row)).map((action) => trySwitch(view, row, action)),
    otherCopies: others.map((other) => ({ row: other, likeness: compareCopies(row.skill, other.skill) })),
  };
}

function trySwitch(view: LibraryView, { key, skill }: SkillRow, action: Switch): WhatIf {
  const { host, context } = view;
  const after = host.preview(view.inventory, { action, refs: [key], wholePlugins: skill.plugin !== undefined });
  if (!after.ok) return { action, effect: effectBetween(view, view), saving: 0, stillShadowed: 0, refusal: after };
  const inventory = after.value;
  const report = host.select(inventory, context, view);
  const losers = action === 'disable' ? inventory.skills.filter(({ shadowedBy }) => shadowedBy === key) : [];
  return {
    action,
    effect: effectBetween(view, { inventory, report }),
    saving: view.report.used - report.used,
    stillShadowed: losers.filter((other) => other.enabled && realFileOf(other) !== realFileOf(skill)).length,
  };
}

/** The description as the model gets it: empty for a bare name, and absent where nothing is sent or the text is not known. */
export function sentDescription({ view, skill, decision: { fit, entry } }: SkillRow): string | undefined {
  if (fit === 'name_only') return '';
  return entry === undefined ? undefined : (view.host.descriptionIn?.(entry, skill) ?? skill.description);
}

const hostsOwnWords = ({ decision: { cause, remedy } }: SkillRow) =>
  cause === undefined ? undefined : { cause, remedy };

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
  const tokens = (cost = 0) => `${report.unit === 'tokens' ? '' : '~'}${formatNumber(toTokens(cost, report))}`;
  switch (decision.reason) {
    case 'advertised': {
      if (!isCut(decision))
        return { cause: `The model gets it as entry ${decision.rank} of ${formatNumber(report.advertisedCount)}.` };
      const window = brief ? undefined : widerWindow(view, row, ({ fit }) => fit === 'full');
      const isCapped = window && !widerWindow(view, row, (wider) => wider.fit === 'full' && !wider.isCapped);
      return {
        cause: `The budget ${decision.fit === 'name_only' ? 'has no room for' : 'runs out within'} its description.${whereDescriptionsEnd(report, decision)}`,
        remedy:
          window && `It ${isCapped ? `gets as much as ${host.label} ever sends` : 'is whole'} in a ${window} window.`,
      };
    }
    case 'budget': {
      const left = (report.budget ?? 0) - report.used;
      const room =
        (decision.needs ?? 0) > left
          ? `the budget has ${left > 0 ? tokens(left) : 'none'} left`
          : 'the catalog was full at its turn';
      const window = brief ? undefined : widerWindow(view, row, ({ reason }) => reason === 'advertised');
      return {
        cause: `It needs ${tokens(decision.needs)} tokens, and ${room}. ${host.wording.whenOmitted}`,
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
      return { cause: `${host.label} skips it. ${errors.map(describeAtLine).join(' ')}` };
    }
  }
}

/** Where names are sent apart, all whole entries come first, and a skill's place decides what it gets. */
function whereDescriptionsEnd({ overhead, decisions }: SkillSelectionReport, { rank }: Decision): string {
  const count = overhead.some(({ holdsNames }) => holdsNames)
    ? decisions.filter(({ fit }) => fit === 'full').length
    : 0;
  const last = count > 0 && decisions.find((decision) => decision.rank === count);
  return last ? ` The descriptions end at entry ${count}, ${last.name}, and this is entry ${rank}.` : '';
}

function widerWindow(view: LibraryView, row: SkillRow, isEnough: (decision: Decision) => boolean): string | undefined {
  const index = view.report.decisions.indexOf(row.decision);
  const sizes = compareWindows(view)
    .filter(({ report }) => isEnough(report.decisions[index] as Decision))
    .flatMap(({ windows, budgets }) => windows.filter((_, at) => (budgets[at] ?? 0) > (view.report.budget ?? 0)))
    .filter((window) => window !== undefined);
  return sizes.length > 0 ? formatWindow(Math.min(...sizes)) : undefined;
}

function switchesFor({ host, inventory }: LibraryView, { skill }: SkillRow): Switch[] {
  if (!skill.valid || blockingFault(inventory)) return [];
  const toggle = skill.enabled ? 'disable' : 'enable';
  if (host.abilities.modes && skill.enabled && !skill.plugin) return [toggle, skill.mode ? 'enable' : 'name-only'];
  return host.abilities.pins ? [toggle, skill.pinned ? 'unpin' : 'pin'] : [toggle];
}
