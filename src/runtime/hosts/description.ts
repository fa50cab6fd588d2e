// The slots in which a host describes its settings, switches, duplicates and catalog. Each takes a ready-made strategy
// from strategies.ts or catalogs.ts, or functions of the host's own.

import type { BudgetSetting, Fitting, Host } from '../model/host.ts';
import type { SetIntent, Switch } from '../model/intent.ts';
import type { KeyChange, Plan } from '../model/plan.ts';
import type { CatalogContext, Selection, SelectionContext, SkillSelectionReport } from '../model/report.ts';
import type { Refusal, Result } from '../model/result.ts';
import type { Discovery, FoundSkill, Inventory, Skill, SwitchState } from '../model/skill.ts';
import type { KeyEdit, Settings, SettingsStore } from '../settings/store.ts';

/** An inventory, with the settings that it was made under. */
export interface HostInventory<HostSettings> extends Inventory {
  settings: HostSettings;
  /** The skills as they were found, in the same order. */
  found: readonly FoundSkill[];
}

/** One kind of switch for some skills. `keep` and `dismiss` come only to a host that has reviews. */
export interface SwitchRequest {
  action: Switch | 'keep' | 'dismiss';
  targets: readonly Skill[];
  /** The keys of plugins to enable or disable as well. */
  plugins?: readonly string[];
  /** The layer that the user picked. Without one, the host picks. */
  layer?: string;
  wholePlugins?: boolean;
  /** For `dismiss`, the id of the skill under review. */
  reviewed?: string;
}

/** Every function here is pure, and must be quick enough to run on each key press. */
export interface Switches<HostSettings> {
  /** What the settings say of any skill. */
  stateOf(settings: HostSettings): (skill: FoundSkill) => SwitchState;
  /** The keys that give the targets their new state. None where they have it already. */
  edit(inventory: HostInventory<HostSettings>, request: SwitchRequest): Result<readonly KeyEdit[]>;
  /** Unless the user picks a layer, `edit` switches a project's skill in the project's settings, and any other in the user's. */
  staysInProject?: boolean;
  /** Skills with the same `keyOf` share one switch. `what` names them in the sentence "A switch covers ...". */
  covers?: { what: string; keyOf(skill: Skill): string | undefined };
  /** Why the host would ignore the edit, and what would work. The shared code refuses one that has no effect anyway. */
  whyNoEffect?(
    before: HostInventory<HostSettings>,
    after: HostInventory<HostSettings>,
    request: SwitchRequest,
  ): Refusal | undefined;
  /** What a plan should tell beyond its targets. */
  describe?(
    before: HostInventory<HostSettings>,
    after: HostInventory<HostSettings>,
    requests: readonly SwitchRequest[],
  ): Partial<Pick<Plan, 'subject' | 'notes' | 'endsReviews'>>;
  /** Adds to newly made skills what else the settings mean for them, such as a hint on a key that has no effect. */
  annotate?(skills: readonly Skill[], settings: HostSettings): void;
  /** The keys that take a change back in a file that has been edited since, where inverting each one is not enough. */
  invert?(inventory: HostInventory<HostSettings>, keys: readonly KeyChange[]): Result<readonly KeyChange[]>;
}

export interface DuplicateRule<HostSettings> {
  /** Sets `shadowedBy` on each newly made skill that loses to another copy, with any warning. */
  mark(skills: readonly Skill[], settings: HostSettings, discovery: Discovery): void;
  /** For a host in which a switch can change the winner: the ref that shadows the skill, which is at this index. */
  winnerUnder?(settings: HostSettings, index: number, skill: Skill): string | undefined;
}

/**
 * Decides on each skill. Pure. `earlier` is a selection with the same `context.offered`, whose decisions it may reuse.
 */
export type Catalog<HostSettings> = (
  inventory: HostInventory<HostSettings>,
  context: CatalogContext,
  earlier?: Selection,
) => Omit<SkillSelectionReport, 'host'>;

/** The host's own settings for its budget, from which `Host.budgetSettings` is made. */
export interface BudgetSettingsDescription<HostSettings> {
  list(settings: HostSettings): readonly BudgetSetting[];
  edit(settings: HostSettings, intent: SetIntent): Result<readonly KeyEdit[]>;
  whyNoEffect(before: HostSettings, after: HostSettings, intent: SetIntent): Refusal | undefined;
  /** Absent for a host whose settings only switch powers. */
  toFit?(
    selection: Selection & { inventory: HostInventory<HostSettings> },
    context: SelectionContext,
  ): Fitting | undefined;
}

export interface SwitchingDescription<HostSettings extends Settings>
  extends Pick<Host, 'label' | 'layers' | 'plugins'>,
    Partial<Pick<Host, 'abilities'>> {
  settings: SettingsStore<HostSettings>;
  switches: Switches<NoInfer<HostSettings>>;
  duplicates: DuplicateRule<NoInfer<HostSettings>>;
  budgetSettings?: BudgetSettingsDescription<NoInfer<HostSettings>>;
}
