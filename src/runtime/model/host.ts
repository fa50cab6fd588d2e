// What the rest of skilltop may ask of an agent. hosts/define-host.ts makes one from a description.

// biome-ignore-start lint/style/noRestrictedImports: a host is handed the scanner, and only these types are named here
import type { Reader } from '../scan/file-table.ts';
import type { ScanDepth, Scanner } from '../scan/scanner.ts';
// biome-ignore-end lint/style/noRestrictedImports: see above
import type { Environment } from './environment.ts';
import type { Intent, SetIntent, SettingValues, SwitchIntent } from './intent.ts';
import type { LoadRules } from './load-rules.ts';
import type { FolderContent, KeyChange, Plan, PlannedEdit } from './plan.ts';
import type { Plugin, PluginTies } from './plugin.ts';
import type { PowerKind } from './power.ts';
import type { PowerRules } from './power-rules.ts';
import type { Problem } from './problem.ts';
import type { CatalogContext, Selection, SelectionContext, SkillSelectionReport } from './report.ts';
import type { Result } from './result.ts';
import type { HostId } from './row.ts';
import type { Discovery, FoundSkill, Inventory, Root, Skill } from './skill.ts';
import type { UseReader } from './usage.ts';

/** What start-up needs to know of every agent, without loading its description. */
export interface HostOutline {
  id: HostId;
  label: string;
  /** What the user reads and types, where the agent has been renamed since it got its id. The id works too. */
  shortName?: string;
  /** Folders that the user may name on the command line. Their values arrive in `Environment.options`. */
  options?: readonly { name: string; description: string }[];
  /** Whether a file exists that the agent itself writes. */
  isSetUp(env: Environment): boolean;
  /** The folders below which only its own skills lie, those of plugins included. This reads no settings. */
  ownFolders(env: Environment): readonly string[];
}

/** An agent that reads skills. All that is particular to one lies behind this interface. */
export interface Host extends HostOutline {
  shortName: string;
  /**
   * `modes` are the switches `name-only` and `user-only`. With `links`, it follows a link to a skill's folder. With
   * `plugins`, a plugin's skills have no switch but the plugin's.
   */
  /** With `requirements`, it holds back a skill whose tools or capabilities are not offered. */
  abilities: {
    pins?: boolean;
    review?: boolean;
    requirements?: boolean;
    modes?: boolean;
    plugins?: boolean;
    links?: boolean;
  };
  /** The `source` of the roots that are named after it, where a skill is added for it. */
  ownSource: string;
  /** The folders that show that a project, or a skill inside one of them, is meant for this agent. */
  signs: readonly string[];
  /** The settings files that the user may pick to write. The first is the one that the agent's own menu writes. */
  layers?: readonly string[];
  /** By default, the switch of a project's skill goes to the project's settings, and not to the first layer. */
  keepsSwitchesInProject?: boolean;
  /** Its own table of models, which is preferred to the general one. The user may still name a model that it lacks. */
  models?: readonly { id: string; contextWindow: number }[];
  /** skilltop cannot tell which model it runs, so `models` serves only to look up a window. */
  modelIsUnknown?: boolean;
  /** Whether an id that `models` lacks still names a known model, as an alias or a dated id does. */
  knowsModel?(id: string): boolean;
  /** The version of the agent with which its rules were compared. */
  checkedAgainst?: string;
  budgetSettings?: BudgetSettings;
  plugins?: {
    /** Its own word for one. */
    noun: 'plugin' | 'extension' | 'package';
    /** What one may hold besides skills, where that is not "agents, hooks and servers". */
    otherParts?: string;
    /** Each that is installed, whether on or off. Pure. */
    list(inventory: Inventory): readonly Plugin[];
    /** The host's own command that updates one. */
    updateCommand(plugin: Plugin): string;
    /** Its folders for all projects, or nothing if that cannot be told. Absent where `list` has them all. */
    installedFolders?(env: Environment, key: string): string[] | undefined;
    /** Only for a host that cannot switch one skill of a plugin. */
    ties?: PluginTies;
  };
  /** The window that the host assumes when it knows none, if it has such a default. */
  defaultWindow?: number;
  /** Its budget is the same whatever the model, so the user need not pick a window. */
  ignoresWindow?: boolean;
  /** Its figures follow its source, and were never compared with a running agent. */
  estimated?: boolean;
  /**
   * The budget rule in a sentence, who gets room when it is short, what becomes of a skill that is left out, and how a
   * shadowed copy gets in.
   */
  wording: { budgetRule: string; whoGetsRoom?: string; whenOmitted: string; toUnshadow: string };
  /** It takes up the skills of a folder below its start once the model reads a file in that folder. */
  findsNestedRoots?: boolean;
  /** It works in a folder of its own, whose roots have the scope `workspace`. For `check`, a project is that folder. */
  hasOwnWorkspace?: boolean;

  /** Reads the agent's own table of the projects that it was run in, whose keys are their folders. */
  readProjects?(env: Environment): unknown;
  /** Puts back what the agent withholds from the environment of an MCP server that it starts. */
  serverEnvironment?(env: Environment): Environment;
  /** A root that is seldom used is listed only where it exists, unless `withRare` is set. */
  roots(env: Environment, withRare?: boolean): readonly Root[];
  /** Why it would pass over a skill that is added to one of its roots, as in a project that it does not trust. */
  whyIgnored?(env: Environment, root: Root): string | undefined;
  settingsFiles(env: Environment): readonly string[];

  /** Finds and reads the skill files. This is the slow step, and may run in a worker. */
  discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery>;
  /** What it would pass over in a folder, if that were one of the user's roots. */
  scanAsRoot(env: Environment, scanner: Scanner, folder: string): Promise<Discovery>;
  /** Its way of reading a SKILL.md, wherever that lies. */
  reader(): Promise<Reader>;
  /** Applies the duplicate rule, and the settings as they are on disk now. */
  resolve(env: Environment, discovery: Discovery): Inventory;
  /**
   * Decides on each skill. Pure. `earlier` is a selection with the same `context.offered`, whose decisions it may
   * reuse.
   */
  select(inventory: Inventory, context: CatalogContext, earlier?: Selection): SkillSelectionReport;
  /** The indexes of the skills in the order in which they get room, where that is not the catalog's order. */
  packingOrder?(inventory: Inventory): readonly number[];
  /** Whether its settings have it send no skill's description, however much room there is. */
  sendsNamesOnly?(inventory: Inventory): boolean;
  /** It sends only the first sentence of any description, so an entry that `isCapped` is as full as one can be. */
  sendsSummaries?: boolean;
  /** The description in an entry of its catalog that has one. By default, the skill's own is sent unchanged. */
  descriptionIn?(entry: string, skill: FoundSkill): string;
  /** Skills with the same key may share one switch. */
  switchKeyOf(skill: Skill): string;
  /** The inventory as a switch would leave it. Pure, and cheap enough to run on each key press. */
  simulate(inventory: Inventory, intent: SwitchIntent): Inventory;
  /** As `simulate`, but it refuses all that `plan` would. */
  preview(inventory: Inventory, intent: Intent): Result<Inventory>;
  /** Reads the settings afresh, and writes nothing. */
  plan(env: Environment, discovery: Discovery, intent: Intent): Promise<Result<Plan>>;
  /** Puts keys back in a file that others have edited since. The edit's keys are those that were not back yet. */
  planRestore(
    env: Environment,
    discovery: Discovery,
    file: string,
    keys: readonly KeyChange[],
  ): Promise<Result<PlannedEdit>>;
  /** Refuses a settings file that may no longer be written, before an undo puts its bytes back. */
  checkWritable(env: Environment, file: string): Result<unknown>;
  /**
   * For a host whose selection reads more of an inventory than its skills: a smaller inventory, on which a search
   * can run `select` quickly. It serves nothing else, and starts with the skills at `indexes`.
   * Those at `nameOnly` need no verdict, but must take the room of their names.
   */
  narrow?(inventory: Inventory, indexes: readonly number[], nameOnly: readonly number[]): Inventory;
  /** Compares a selection with the newest catalog that the agent logged for this project, if there is one. Pure. */
  agreement?(selection: Selection): Agreement | undefined;
  /** Reads the agent's records of which skills were used, if it keeps any. */
  uses?(): Promise<UseReader>;
  /** What it runs, allows and sends because of a skill or a plugin. Absent where that is not known. */
  powers?(): Promise<PowerRules>;
  /** What can keep a listed skill from working. Absent where it sends a body as it stands. */
  loading?(): Promise<LoadRules>;
  /** What the doctor checks of its plugins and settings. */
  setupChecks?(): Promise<SetupChecks>;
  /** The agent's own record of what its model did with skills, if it keeps one. */
  runTrace?: {
    files(env: Environment): readonly string[];
    /** The newest `most` events of each type, newest first and as the agent stored them. */
    read(env: Environment, types: readonly string[], most: number): Promise<Result<unknown[]>>;
  };
  /** The agent's own sources of skills to install and update, if it has any. */
  managed?(): Promise<ManagedSources>;
}

export type PlacedProblem = Problem & { path: string };

/** A rule in a settings file that is meant for one skill. */
export interface NamedRule {
  file: string;
  /** The setting that holds it. */
  key: string;
  /** The skill's name, or with `isPath` its file. */
  name: string;
  isPath?: boolean;
  /** It holds only in this project. */
  isProjects?: boolean;
}

export interface SetupChecks {
  /** What is wrong with the plugins that are switched on, beyond their skills. */
  installedPlugins?(env: Environment, inventory: Inventory): PlacedProblem[];
  /** What it would refuse or pass over, if the plugin in this folder were installed. */
  pluginAt?(env: Environment, folder: string): Promise<PlacedProblem[]>;
  rules(inventory: Inventory): NamedRule[];
}

/** The agent's own settings for its budget, and its switches for whole kinds of power. All of it is pure. */
interface BudgetSettings {
  list(inventory: Inventory): readonly BudgetSetting[];
  /** The smallest change that sends every entry whole, or where none does, the one that sends the most. */
  toFit?(selection: Selection, context: SelectionContext): Fitting | undefined;
  simulate(inventory: Inventory, intent: SetIntent): Inventory;
}

export interface BudgetSetting {
  key: string;
  meaning: string;
  type: 'number' | 'boolean';
  /** In effect. Absent where it has no default. */
  value?: number | boolean;
  /** The layer that sets it. Absent for a default. */
  layer?: string;
  /** For a switch of a whole kind of power: the value that stops them, and a sentence on all that it then reaches. */
  stops?: { kind: PowerKind; value: boolean; reach: string };
}

/** Values for the budget settings that make room in the catalog. */
export interface Fitting {
  /** Empty where no setting helps. */
  values: SettingValues;
  /** What the catalog then adds to each request. */
  tokens: number;
  /** Why not everything fits even so. */
  shortfall?: string;
  /** For values that skilltop cannot write, such as an environment variable: a sentence on how the user sets them. */
  byHand?: string;
}

/** How a predicted catalog compares with one that the agent logged. */
export interface Agreement {
  /** When the agent logged it, and which version did. */
  ts: number;
  version?: string;
  /** A sentence for each, and none where the two agree. */
  differences: readonly string[];
}

export interface ManagedSource {
  id: string;
  /** Its SKILL.md. */
  path: string;
}

/** A host's sources of skills, and its records of what came from them. No method writes anything. */
export interface ManagedSources {
  list(env: Environment): ManagedSource[];
  /** The one root that holds managed skills, as `scope:source`. */
  root: string;
  /** The files in a skill's folder that record its origin. A plain copy of the skill leaves them out. */
  records: readonly string[];
  /** The id of the source that a skill was installed from. */
  sourceOf(env: Environment, skill: FoundSkill): string | undefined;
  /** What the folder of the skill `name` holds once it is installed from a source. */
  contentFor(source: ManagedSource, name: string): Result<FolderContent>;
  /** What an update needs to know of a skill. Refuses one that came from no source, or whose source is gone. */
  readVersions(env: Environment, skill: FoundSkill): Result<ManagedVersions>;
}

/** Versions of a managed skill's SKILL.md, which is all that its source gives. */
interface ManagedVersions {
  /** Absent where the source has not changed. */
  offered?: Buffer;
  /** As it was installed, if that is still known. */
  base?: Buffer;
  /** The files that record the offered version, by their paths in the skill's folder. */
  records: ReadonlyMap<string, Buffer>;
}
