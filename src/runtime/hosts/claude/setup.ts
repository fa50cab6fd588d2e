// The setup of Claude Code: what it would load if it were started now, given the settings and what the scan found.
import { groupBy } from '../../model/collections.ts';
import type { FoundSkill } from '../../model/skill.ts';
import { listed } from '../../model/wording.ts';
import { ADMINISTRATOR_ONLY, ENABLE_PLUGIN } from '../strategies.ts';
import { DISABLING_VARIABLES, isBundled, WORKFLOW_SKILL } from './bundled.ts';
import { isFolderPlugin, isPluginOn, isSet, type MergedSettings, mergeLayers } from './merged-settings.ts';
import { startingModel } from './models.ts';
import { LABEL } from './paths.ts';
import type { Layers } from './settings-file.ts';
import {
  type Account,
  type AgentDefinition,
  type CauseAndRemedy,
  type ClaudeDiscoveryData,
  type PluginFacts,
  skillData,
} from './types.ts';

/** The merged settings, with what follows from them for plugins, the main agent and the model. */
export interface Setup extends MergedSettings, Account {
  installed: ReadonlyMap<string, PluginFacts>;
  /** The plugins that are switched off or lack a dependency, with the cause. */
  stoppedPlugins: ReadonlyMap<string, CauseAndRemedy>;
  mainAgent?: AgentDefinition;
  startingModel: string;
  /** Why the model gets no listing at all. */
  whyNoListing?: CauseAndRemedy;
}

function whyPluginIsOff(key: string, settings: MergedSettings): CauseAndRemedy {
  const from = settings.plugins.get(key)?.from;
  return {
    cause: `Its plugin ${key} is ${from ? `switched off in ${from.shown}` : 'not in enabledPlugins, and so is off'}.`,
    remedy: from?.layer === 'managed' ? ADMINISTRATOR_ONLY : ENABLE_PLUGIN,
  };
}

/** As `isPluginOn`, but it also heeds a manifest's `defaultEnabled: false`. */
export const isSwitchedOn = (settings: MergedSettings, { key, isOffByDefault }: PluginFacts) =>
  isPluginOn(settings, key) && (!isOffByDefault || settings.plugins.has(key));

/**
 * The plugins that do not load because they are off or blocked, or because one that they need does not load. Plugins
 * that only need each other do load.
 */
function findStoppedPlugins(plugins: readonly PluginFacts[], settings: MergedSettings): Map<string, CauseAndRemedy> {
  const stopped = new Map<string, CauseAndRemedy>();
  const { pluginOnly } = settings;
  const edges = plugins.flatMap(({ key, needs }) => needs.map((needed) => ({ key, needed })));
  const dependents = groupBy(edges, ({ needed }) => needed);
  /** For each plugin that does not load, the words that complete "needs ..." for a plugin that depends on it. */
  const unavailable = new Map<string, CauseAndRemedy>();
  for (const key of dependents.keys()) {
    const isInstalled = key.endsWith('@builtin')
      ? isPluginOn(settings, key)
      : plugins.some((plugin) => plugin.key === key);
    if (!isInstalled) unavailable.set(key, { cause: `${key}, which is not installed`, remedy: `Install ${key}.` });
  }
  for (const plugin of plugins) {
    const { key, fault } = plugin;
    if (pluginOnly && isFolderPlugin(key)) {
      const cause = `strictPluginOnlyCustomization in ${pluginOnly.from.shown} blocks plugins among the personal skills.`;
      stopped.set(key, { cause, remedy: ADMINISTRATOR_ONLY });
    } else if (!isSwitchedOn(settings, plugin)) stopped.set(key, whyPluginIsOff(key, settings));
    else if (plugin.isUntrusted) {
      const cause = 'The project is not trusted, so no plugin among its skills loads.';
      stopped.set(key, { cause, remedy: `Start ${LABEL} here, and accept its question about trust.` });
    }

    if (fault) unavailable.set(key, { cause: `${key}, which cannot be loaded`, remedy: `Update or correct ${key}.` });
    else if (stopped.has(key)) {
      const isManaged = stopped.get(key)?.remedy === ADMINISTRATOR_ONLY;
      const remedy = isManaged ? ADMINISTRATOR_ONLY : 'Enabling the whole plugin switches on all that it needs.';
      unavailable.set(key, { cause: `${key}, which is off`, remedy });
    }
  }
  // The loop also visits the entries that it adds, and so reaches dependents at any depth.
  for (const [needed, { cause, remedy }] of unavailable) {
    for (const { key } of dependents.get(needed) ?? []) {
      if (unavailable.has(key)) continue;
      stopped.set(key, { cause: `Its plugin ${key} needs ${cause}.`, remedy });
      unavailable.set(key, { cause: `${key}, which needs ${cause}`, remedy });
    }
  }
  return stopped;
}

function whyNoListing(
  { variables, deniedBy }: MergedSettings,
  agent: AgentDefinition | undefined,
): CauseAndRemedy | undefined {
  const variable = (['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_DISABLE_ATTACHMENTS'] as const).find((name) =>
    isSet(variables[name]),
  );
  const because = (cause: string, remedy: string) => ({ cause: `${cause}, so ${LABEL} sends no listing.`, remedy });
  if (variable) return because(`${variable} is set`, 'Unset that variable.');
  if (deniedBy) return because(`${deniedBy.shown} denies the Skill tool`, 'Remove that rule from permissions.deny.');
  if (!agent || agent.hasSkillTool) return undefined;
  const remedy = agent.shown ? `Allow Skill among the tools in ${agent.shown}.` : 'Remove the agent setting.';
  return because(`Sessions run as the agent ${agent.names[0]}, which lacks the Skill tool`, remedy);
}

export function buildSetup(
  layers: Layers,
  { plugins, agents, account }: Pick<ClaudeDiscoveryData, 'plugins' | 'agents' | 'account'>,
): Setup {
  const settings = { ...mergeLayers(layers), ...account };
  const installed = new Map(plugins.map((plugin) => [plugin.key, plugin]));
  const stoppedPlugins = findStoppedPlugins(plugins, settings);
  const isSafeMode = isSet(settings.variables.CLAUDE_CODE_SAFE_MODE);
  const loads = (key: string) => !isSafeMode && !stoppedPlugins.has(key) && !installed.get(key)?.fault;
  const isUsable = ({ scope, plugin }: AgentDefinition) => {
    if (plugin !== undefined) return loads(plugin);
    return (
      scope === 'bundled' || (!isSafeMode && (scope === 'managed' || !settings.pluginOnly?.value.includes('agents')))
    );
  };
  const name = settings.agent ?? plugins.findLast(({ key, mainAgent }) => mainAgent && loads(key))?.mainAgent;
  const mainAgent = name ? agents.find((agent) => agent.names.includes(name) && isUsable(agent)) : undefined;
  return {
    ...settings,
    installed,
    stoppedPlugins,
    mainAgent,
    startingModel: startingModel(settings, mainAgent?.model),
    whyNoListing: whyNoListing(settings, mainAgent),
  };
}

/** The note for a plan that stops or starts a plugin by switching one of its dependencies. */
export function noteOnDependent(key: string, { installed, stoppedPlugins }: Setup): string {
  const needs = installed.get(key)?.needs ?? [];
  return stoppedPlugins.has(key)
    ? `All of ${key} leaves too, since it needs ${listed(needs.filter((needed) => stoppedPlugins.has(needed)))}.`
    : `All of ${key} comes back too, since it needs ${listed(needs)}.`;
}

/** Why the client refuses the plugin of this skill as a whole, whatever the switches say. */
export const pluginFault = ({ plugin }: FoundSkill, { installed }: Setup) =>
  plugin === undefined ? undefined : installed.get(plugin)?.fault;

const takenAwayBy = (switchName: string, what: string): CauseAndRemedy => ({
  cause: `${switchName} takes ${what} away.`,
  remedy: 'Remove that to get it back.',
});

function whyNoWorkflows({ workflowsOffBy, mustAskForWorkflows, wantsWorkflows }: Setup): CauseAndRemedy | undefined {
  if (workflowsOffBy) return takenAwayBy(workflowsOffBy, 'workflows');
  if (!mustAskForWorkflows || wantsWorkflows) return undefined;
  return {
    cause: 'On the Pro plan, workflows are off by default.',
    remedy: 'Set enableWorkflows to true in the settings.',
  };
}

/** The switch, other than `skillOverrides`, that keeps the client from loading a skill. */
export function whyNotLoaded(skill: FoundSkill, setup: Setup): CauseAndRemedy | undefined {
  const { id, scope, source, plugin } = skill;
  const { partOf, isWorkflow } = skillData(skill);
  const { variables, pluginOnly, bundledOffBy } = setup;
  if (partOf !== undefined && !isPluginOn(setup, partOf)) return whyPluginIsOff(partOf, setup);
  if (isBundled(skill)) {
    if (bundledOffBy && partOf === undefined) return takenAwayBy(bundledOffBy, 'the bundled skills');
    const variable = DISABLING_VARIABLES.get(id);
    if (variable && isSet(variables[variable])) return takenAwayBy(variable, 'it');
    return id === WORKFLOW_SKILL ? whyNoWorkflows(setup) : undefined;
  }
  // This runs for every skill, so the cheap test comes first.
  if (variables.CLAUDE_CODE_SAFE_MODE && isSet(variables.CLAUDE_CODE_SAFE_MODE))
    return takenAwayBy('CLAUDE_CODE_SAFE_MODE', 'all but the bundled skills');
  const stop = plugin === undefined ? undefined : setup.stoppedPlugins.get(plugin);
  if (stop || isWorkflow) return stop ?? whyNoWorkflows(setup);
  if (scope === 'managed' && source === 'claude')
    return isSet(variables.CLAUDE_CODE_DISABLE_POLICY_SKILLS)
      ? takenAwayBy('CLAUDE_CODE_DISABLE_POLICY_SKILLS', 'the managed skills')
      : undefined;
  if (plugin !== undefined || !pluginOnly?.value.includes('skills')) return undefined;
  const cause = `strictPluginOnlyCustomization in ${pluginOnly.from.shown} allows only skills from plugins and the managed folder.`;
  return { cause, remedy: ADMINISTRATOR_ONLY };
}

export const isLoaded = (skill: FoundSkill, setup: Setup) => !whyNotLoaded(skill, setup) && !pluginFault(skill, setup);
