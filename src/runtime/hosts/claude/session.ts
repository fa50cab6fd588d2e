// What a new session would load, given the settings and what the scan found.

import { groupBy } from '../../collections.ts';
import type { Decision } from '../../model/report.ts';
import type { FoundSkill } from '../../model/skill.ts';
import { listed } from '../../wording.ts';
import { ADMINISTRATOR_ONLY } from '../strategies.ts';
import { isBundled, VARIABLES_AGAINST, WORKFLOW_SKILL } from './bundled.ts';
import { isPluginOn, isSet, type Merged, merge } from './merge.ts';
import { startingModel } from './model.ts';
import { type Account, type AgentDefinition, type DiscoveryOwn, ownOfSkill, type PluginFacts } from './own.ts';
import { LABEL } from './places.ts';
import { isPersonal } from './plugins.ts';
import type { Layers } from './settings-file.ts';

export type Words = Pick<Decision, 'cause' | 'remedy'>;

export interface Session extends Merged, Account {
  installed: ReadonlyMap<string, PluginFacts>;
  /** The plugins that are switched off or lack a dependency, with the cause. */
  stoppedPlugins: ReadonlyMap<string, Words>;
  mainAgent?: AgentDefinition;
  startingModel: string;
  /** Why the model gets no listing at all. */
  withoutListing?: Words;
}

function whyPluginIsOff(key: string, settings: Merged): Words {
  const from = settings.plugins.get(key)?.from;
  return {
    cause: `Its plugin ${key} is ${from ? `switched off in ${from.shown}` : 'not in enabledPlugins, and so is off'}.`,
    remedy: from?.layer === 'managed' ? ADMINISTRATOR_ONLY : 'Only enabling the whole plugin brings it back.',
  };
}

export const isSwitchedOn = (settings: Merged, { key, isOffByDefault }: PluginFacts) =>
  isPluginOn(settings, key) && (!isOffByDefault || settings.plugins.has(key));

/** A plugin stops with any plugin that it needs, at any depth. Plugins that only need each other load. */
function stoppedAmong(plugins: readonly PluginFacts[], settings: Merged): Map<string, Words> {
  const stopped = new Map<string, Words>();
  const { pluginOnly } = settings;
  const edges = plugins.flatMap(({ key, needs }) => needs.map((needed) => ({ key, needed })));
  const dependents = groupBy(edges, ({ needed }) => needed);
  /** For each plugin that does not load, what a plugin that needs it is told. It grows as it is walked. */
  const lacking = new Map<string, Words>();
  for (const key of dependents.keys()) {
    const isThere = key.endsWith('@builtin') ? isPluginOn(settings, key) : plugins.some((plugin) => plugin.key === key);
    if (!isThere) lacking.set(key, { cause: `${key}, which is not installed`, remedy: `Install ${key}.` });
  }
  for (const plugin of plugins) {
    const { key, fault } = plugin;
    if (pluginOnly && isPersonal(key)) {
      const cause = `strictPluginOnlyCustomization in ${pluginOnly.from.shown} blocks plugins among the personal skills.`;
      stopped.set(key, { cause, remedy: ADMINISTRATOR_ONLY });
    } else if (!isSwitchedOn(settings, plugin)) stopped.set(key, whyPluginIsOff(key, settings));

    if (fault) lacking.set(key, { cause: `${key}, which cannot be loaded`, remedy: `Update or correct ${key}.` });
    else if (stopped.has(key)) {
      const isFixed = stopped.get(key)?.remedy === ADMINISTRATOR_ONLY;
      const remedy = isFixed ? ADMINISTRATOR_ONLY : 'Enabling the whole plugin switches on all that it needs.';
      lacking.set(key, { cause: `${key}, which is off`, remedy });
    }
  }
  for (const [needed, { cause, remedy }] of lacking) {
    for (const { key } of dependents.get(needed) ?? []) {
      if (lacking.has(key)) continue;
      stopped.set(key, { cause: `Its plugin ${key} needs ${cause}.`, remedy });
      lacking.set(key, { cause: `${key}, which needs ${cause}`, remedy });
    }
  }
  return stopped;
}

function whyNoListing({ variables, deniedBy }: Merged, agent: AgentDefinition | undefined): Words | undefined {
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

export function sessionOf(
  layers: Layers,
  { plugins, agents, account }: Pick<DiscoveryOwn, 'plugins' | 'agents' | 'account'>,
): Session {
  const settings = { ...merge(layers), ...account };
  const installed = new Map(plugins.map((plugin) => [plugin.key, plugin]));
  const stoppedPlugins = stoppedAmong(plugins, settings);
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
    withoutListing: whyNoListing(settings, mainAgent),
  };
}

/** For a plan that stops or starts a plugin without touching its switch. */
export function noteOnDependent(key: string, { installed, stoppedPlugins }: Session): string {
  const needs = installed.get(key)?.needs ?? [];
  return stoppedPlugins.has(key)
    ? `All of ${key} leaves too, since it needs ${listed(needs.filter((needed) => stoppedPlugins.has(needed)))}.`
    : `All of ${key} comes back too, since it needs ${listed(needs)}.`;
}

/** Why the client refuses the plugin of this skill as a whole, whatever the switches say. */
export const pluginFaultOf = ({ plugin }: FoundSkill, { installed }: Session) =>
  plugin === undefined ? undefined : installed.get(plugin)?.fault;

const takenAwayBy = (switchName: string, what: string): Words => ({
  cause: `${switchName} takes ${what} away.`,
  remedy: 'Remove that to get it back.',
});

function whyNoWorkflows({ withoutWorkflows, mustAskForWorkflows, wantsWorkflows }: Session): Words | undefined {
  if (withoutWorkflows) return takenAwayBy(withoutWorkflows, 'workflows');
  if (!mustAskForWorkflows || wantsWorkflows) return undefined;
  return {
    cause: 'On the Pro plan, workflows are off by default.',
    remedy: 'Set enableWorkflows to true in the settings.',
  };
}

/** The switch, other than `skillOverrides`, that keeps the client from loading a skill. */
export function whyNotLoaded(skill: FoundSkill, session: Session): Words | undefined {
  const { id, scope, source, plugin } = skill;
  const { partOf, isWorkflow } = ownOfSkill(skill);
  const { variables, pluginOnly, withoutBundled } = session;
  if (partOf !== undefined && !isPluginOn(session, partOf)) return whyPluginIsOff(partOf, session);
  if (isBundled(skill)) {
    if (withoutBundled && partOf === undefined) return takenAwayBy(withoutBundled, 'the bundled skills');
    const variable = VARIABLES_AGAINST.get(id);
    if (variable && isSet(variables[variable])) return takenAwayBy(variable, 'it');
    return id === WORKFLOW_SKILL ? whyNoWorkflows(session) : undefined;
  }
  if (variables.CLAUDE_CODE_SAFE_MODE && isSet(variables.CLAUDE_CODE_SAFE_MODE))
    return takenAwayBy('CLAUDE_CODE_SAFE_MODE', 'all but the bundled skills');
  const stop = plugin === undefined ? undefined : session.stoppedPlugins.get(plugin);
  if (stop || isWorkflow) return stop ?? whyNoWorkflows(session);
  if (scope === 'managed' && source === 'claude')
    return isSet(variables.CLAUDE_CODE_DISABLE_POLICY_SKILLS)
      ? takenAwayBy('CLAUDE_CODE_DISABLE_POLICY_SKILLS', 'the managed skills')
      : undefined;
  if (plugin !== undefined || !pluginOnly?.value.includes('skills')) return undefined;
  const cause = `strictPluginOnlyCustomization in ${pluginOnly.from.shown} allows only skills from plugins and the managed folder.`;
  return { cause, remedy: ADMINISTRATOR_ONLY };
}

export const isLoaded = (skill: FoundSkill, session: Session) =>
  !whyNotLoaded(skill, session) && !pluginFaultOf(skill, session);
