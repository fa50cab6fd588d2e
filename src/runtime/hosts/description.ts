// The slots in which a host describes its settings, switches, duplicates and catalog. Each takes a ready-made strategy
// from strategies.ts, or functions of the host's own.

import type { BudgetSetting, Fitting, Host } from '../model/host.ts';
import type { SetIntent, Switch } from '../model/intent.ts';
import type { KeyChange, Plan } from '../model/plan.ts';
import type { Selection, SelectionContext, SkillSelectionReport } from '../model/report.ts';
import type { Refusal, Result } from '../model/result.ts';
import type { Discovery, FoundSkill, Inventory, Skill, SwitchState } from '../model/skill.ts';
import type { KeyEdit, Settings, SettingsStore } from '../settings/store.ts';

/** An inventory, with the settings that it was made under. */
export interface HostInventory<Own> extends Inventory {
  own: Own;
  /** The skills as they were found, in the same order. */
  found: readonly FoundSkill[];
}

/** One kind of switch for some skills. `keep` and `dismiss` come only to a host that has reviews. */
export interface SwitchRequest {
  action: Switch | 'keep' | 'dismiss';
  targets: readonly Skill[];
  /** The layer that the user picked. Without one, the host picks. */
  layer?: string;
  wholePlugins?: boolean;
  /** The id whose review is dismissed. */
  reviewed?: string;
}

/** All of it is pure, and runs on each key. */
export interface Switches<Own> {
  /** What the settings say of any skill. */
  stateOf(settings: Own): (skill: FoundSkill) => SwitchState;
  /** The keys that give the targets their new state. None where they have it already. */
  edit(inventory: HostInventory<Own>, request: SwitchRequest): Result<readonly KeyEdit[]>;
  /** Unless the user picks a layer, `edit` switches a project's skill in the project's settings, and any other in the user's. */
  staysInProject?: boolean;
  /** Skills with the same key have one switch. `what` completes "A switch covers". */
  covers?: { what: string; keyOf(skill: Skill): string | undefined };
  /** Why the host would ignore the edit, and what would work. The shared code refuses one that has no effect anyway. */
  whyNoEffect?(before: HostInventory<Own>, after: HostInventory<Own>, request: SwitchRequest): Refusal | undefined;
  /** What a plan should tell beyond its targets. */
  describe?(
    before: HostInventory<Own>,
    after: HostInventory<Own>,
    requests: readonly SwitchRequest[],
  ): Partial<Pick<Plan, 'subject' | 'notes' | 'endsReviews'>>;
  /** Adds to newly made skills what else the settings mean for them, such as a hint on a key that has no effect. */
  annotate?(skills: readonly Skill[], settings: Own): void;
  /** The keys that take a change back in a file that has been edited since, where inverting each one is not enough. */
  invert?(inventory: HostInventory<Own>, keys: readonly KeyChange[]): Result<readonly KeyChange[]>;
}

export interface DuplicateRule<Own> {
  /** Sets `shadowedBy` on each newly made skill that loses to another copy, with any warning. */
  mark(skills: readonly Skill[], settings: Own, discovery: Discovery): void;
  /** For a host in which a switch can change the winner: the ref that shadows the skill at this index. */
  winnerUnder?(settings: Own, index: number): string | undefined;
}

/** Decides on each skill. Pure. `earlier` was made with the same tools on offer, and only saves work. */
export type Catalog<Own> = (
  inventory: HostInventory<Own>,
  context: SelectionContext,
  earlier?: Selection,
) => Omit<SkillSelectionReport, 'host'>;

/** The host's own settings for its budget. */
export interface BudgetSettings<Own> {
  list(settings: Own): readonly BudgetSetting[];
  edit(settings: Own, intent: SetIntent): Result<readonly KeyEdit[]>;
  whyNoEffect(before: Own, after: Own, intent: SetIntent): Refusal | undefined;
  /** The smallest change that sends every entry whole, or where none does, the one that sends the most. */
  toFit(selection: Selection & { inventory: HostInventory<Own> }, context: SelectionContext): Fitting | undefined;
}

export interface SwitchingDescription<Own extends Settings>
  extends Pick<Host, 'label' | 'layers'>,
    Partial<Pick<Host, 'abilities'>> {
  settings: SettingsStore<Own>;
  switches: Switches<NoInfer<Own>>;
  duplicates: DuplicateRule<NoInfer<Own>>;
  budgetSettings?: BudgetSettings<NoInfer<Own>>;
}
