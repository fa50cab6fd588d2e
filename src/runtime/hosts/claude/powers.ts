// Which powers of a skill or a plugin are in effect under Claude Code's settings.
import path from 'node:path';
import { readIfPresent, readJsonIfPresent, resolveStartFolder, tryStat } from '../../disk/files.ts';
import { groupBy, memoize, memoizeWeak } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { Placing } from '../../model/load-rules.ts';
import type { Plugin } from '../../model/plugin.ts';
import type { FoundPower } from '../../model/power.ts';
import { type PowerRules, type Standing, whyPluginIsOff } from '../../model/power-rules.ts';
import { type Inventory, SKILL_FILE } from '../../model/skill.ts';
import { asRecord, asText } from '../../settings/json.ts';
import { readProjectState } from './account.ts';
import { findSwitch, isSet } from './merged-settings.ts';
import { configPath, LABEL } from './paths.ts';
import {
  covers,
  coversFile,
  lacksApproval,
  needsApproval,
  parseRule,
  type Rule,
  splitCommands,
} from './permissions.ts';
import { CATALOG, HOOKS_FILE, MANIFEST, splitKey } from './plugins.ts';
import type { Layer } from './settings-file.ts';
import type { ClaudeInventory } from './types.ts';

/** What the settings and the client's state say of powers, worked out once for an inventory. */
function readPolicy(env: Environment, inventory: Inventory) {
  const { layers, setup } = (inventory as ClaudeInventory).settings;
  let project: ReturnType<typeof readProjectState> | undefined;
  const projectState = () => {
    project ??= readProjectState(env);
    return project;
  };
  const managed = (key: 'allowManagedHooksOnly' | 'allowManagedPermissionRulesOnly') =>
    layers.files.find(({ values }) => values[key] === true);
  const managedRulesOnly = managed('allowManagedPermissionRulesOnly');
  const rules = (kind: 'allow' | 'ask' | 'deny') =>
    layers.files
      .filter(({ layer }) => layer === 'managed' || !managedRulesOnly)
      .flatMap((from) => (from.values.rules?.[kind] ?? []).map((text) => parseRule(text, from)));
  const setIn = (key: string, from: Layer | undefined) => from && `${key} is set in ${from.shown}`;
  const switchedOn = (key: Parameters<typeof findSwitch>[1]) => {
    const from = findSwitch(layers, key);
    return setIn(key, from?.values[key] === true ? from : undefined);
  };
  const variable = (['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'] as const).find((name) =>
    isSet(setup.variables[name]),
  );
  return {
    ...{ layers, setup, projectState },
    allow: rules('allow').filter(({ from }) => from?.layer !== 'project' || projectState().isTrusted),
    ask: rules('ask'),
    start: resolveStartFolder(env),
    isThere: memoize((file) => tryStat(file) !== undefined),
    deny: rules('deny'),
    asksFirst: !layers.files.some(({ values }) => values.mayNotAsk),
    whyNothing: variable && `${variable} is set`,
    whyNoShell: switchedOn('disableSkillShellExecution'),
    whyNoHooks: switchedOn('disableAllHooks') ?? setIn('allowManagedHooksOnly', managed('allowManagedHooksOnly')),
    whyNoGrants: setIn('allowManagedPermissionRulesOnly', managedRulesOnly),
  };
}

type Policy = ReturnType<typeof readPolicy>;

const policies = memoizeWeak((_: Inventory): { policy?: Policy } => ({}));

function policyOf(env: Environment, inventory: Inventory): Policy {
  const known = policies(inventory);
  known.policy ??= readPolicy(env, inventory);
  return known.policy;
}

const denied = (rule: Rule | undefined) => rule && `a rule in ${rule.from?.shown} denies it`;

const ruleOn = (rules: readonly Rule[], { text }: FoundPower) =>
  rules.find((rule) => splitCommands(text).some((command) => covers(rule, command)));

const whyNoShell = (policy: Policy, { skill }: Standing) =>
  skill?.scope === 'managed' ? undefined : policy.whyNoShell;

const isPluginCommand = (file: string, { skill, plugin }: Standing) =>
  file.endsWith('.md') &&
  path.basename(file) !== SKILL_FILE &&
  (file.includes('/') || (skill?.plugin ?? plugin) !== undefined);

/** For each file with instructions, its grants, and why it cannot load. One denied command makes the whole load fail. */
const loadsOf = memoizeWeak((standing: Standing) => {
  const policy = policyOf(standing.env, standing.inventory);
  const byFile = groupBy(standing.powers, ({ file }) => file);
  return memoize((file) => {
    const powers = byFile.get(file) ?? [];
    const commands = powers.filter(({ kind, when }) => kind === 'command' && when === 'load');
    const fails = !whyNoShell(policy, standing) && file.endsWith('.md');
    const refused = fails ? commands.find((command) => ruleOn(policy.deny, command)) : undefined;
    const hasGuard = powers.some(
      ({ kind, detail = '' }) => kind === 'hook' && /^(PreToolUse|PermissionRequest)/.test(detail),
    );
    const lostGuard = hasGuard && isPluginCommand(file, standing) ? 'it goes with a hook that is never run' : undefined;
    const whyNoGrants = policy.whyNoGrants ?? lostGuard;
    return {
      whyNoGrants,
      grants: whyNoGrants ? [] : powers.flatMap(({ kind, text }) => (kind === 'grant' ? parseRule(text) : [])),
      failure: refused && `the load fails, since its command on line ${refused.line} is denied`,
    };
  });
});

type ShellPolicy = Pick<Policy, 'allow' | 'ask' | 'deny' | 'asksFirst'>;

function whyNotRun(
  power: FoundPower,
  policy: ShellPolicy,
  grants: readonly Rule[],
  asks = needsApproval,
): string | undefined {
  const [refusal, question] = [ruleOn(policy.deny, power), ruleOn(policy.ask, power)];
  if (refusal || !policy.asksFirst) return denied(refusal);
  if (question) return `a rule in ${question.from?.shown} asks for approval, which a skill's command cannot get`;
  const allowed = [...grants, ...policy.allow];
  // A rule for the same program may differ from the command only in variables or quotes.
  const program = ({ pattern }: Rule) => pattern?.split(/[\s:*]/, 1)[0];
  const mayAllow = (rule: Rule, command: Rule) =>
    covers(rule, command) ||
    rule.pattern === power.text ||
    (rule.tool === 'Bash' && /[$"']/.test(`${rule.pattern}${power.text}`) && program(rule) === program(command));
  const lacksGrant = (command: Rule) => asks(command) && !allowed.some((rule) => mayAllow(rule, command));
  return splitCommands(power.text).some(lacksGrant) ? 'it needs approval, and nothing grants that' : undefined;
}

/** The commands of a body that make its load fail. Without an inventory, the settings are the client's defaults. */
export function findRefusedCommands(powers: readonly FoundPower[], { env, inventory, skill }: Placing) {
  const policy = inventory && policyOf(env, inventory);
  if (policy?.whyNoShell && skill?.scope !== 'managed') return [];
  const grants = policy?.whyNoGrants
    ? []
    : powers.flatMap(({ kind, text }) => (kind === 'grant' ? parseRule(text) : []));
  const shell = policy ?? { allow: [], ask: [], deny: [], asksFirst: true };
  return powers.flatMap((power) => {
    const why = power.kind === 'command' && whyNotRun(power, shell, grants, lacksApproval);
    return why ? { power, why } : [];
  });
}

function whyNotSent({ text, isDoubtful }: FoundPower, policy: Policy, env: Environment): string | undefined {
  const written = text.replace(/#.*/s, '');
  const file = written.startsWith('~/') ? path.join(env.home, written.slice(2)) : written;
  const resolved = path.resolve(policy.start, file);
  if (isDoubtful && (!written || !policy.isThere(resolved))) return 'no file has that name';
  if (isSet(policy.setup.variables.CLAUDE_CODE_DISABLE_ATTACHMENTS)) return 'CLAUDE_CODE_DISABLE_ATTACHMENTS is set';
  const rules = written.includes('$') ? policy.deny.filter(({ pattern }) => !pattern) : policy.deny;
  return denied(rules.find((rule) => coversFile(env, rule, resolved)));
}

function whyNotStarted({ detail = '' }: FoundPower, policy: Policy, plugin: Plugin | undefined): string | undefined {
  if (detail.startsWith('language server')) return undefined;
  const name = `plugin:${plugin?.name}:${detail.replace(/^headers for |, with .*/gs, '')}`;
  const from = policy.layers.files.find(({ values }) => values.deniedServers?.includes(name) || values.allowsNoServers);
  if (from) return `a rule in ${from.shown} denies it`;
  return policy.projectState().disabledServers.includes(name) ? 'it is switched off in /mcp' : undefined;
}

function whyNot(power: FoundPower, standing: Standing): string | undefined {
  const { env, inventory, skill, plugin } = standing;
  const { kind, when, file, detail } = power;
  const policy = policyOf(env, inventory);
  // A skill's own switch does not stop the plugin that its folder also is.
  const isOwn = skill !== undefined && file === path.basename(skill.path);
  const whyNoPlugin = plugin ? whyPluginIsOff(plugin) : skill && `${LABEL} does not load this folder as a plugin`;
  // The skill at the top of a project's plugin goes with that plugin's switch, trusted or not.
  const whyNoSkill = standing.whyOff ?? (plugin?.enabled === false ? whyNoPlugin : undefined);
  const whyOff = (isOwn ? whyNoSkill : whyNoPlugin) ?? policy.whyNothing;
  if (whyOff) return whyOff;

  const { grants, whyNoGrants, failure } = loadsOf(standing)(file);
  if (kind === 'attachment') return whyNotSent(power, policy, env) ?? failure;
  if (kind === 'grant')
    return whyNoGrants ?? denied(policy.deny.find((rule) => covers(rule, parseRule(power.text)))) ?? failure;
  if (kind === 'command' && when === 'load') return whyNoShell(policy, standing) ?? whyNotRun(power, policy, grants);
  if (kind === 'server' || detail?.startsWith('headers for ')) return whyNotStarted(power, policy, plugin);
  // What is left are hooks, and the monitors and status line that stop with them.
  const { pluginOnly } = policy.setup;
  if (kind === 'hook' && isPluginCommand(file, standing)) return "the hooks of a plugin's command are never run";
  if (isOwn && !skill.plugin && skill.scope !== 'managed' && pluginOnly?.value.includes('hooks'))
    return `strictPluginOnlyCustomization is set in ${pluginOnly.from.shown}`;
  const isForced = when === 'start' && plugin?.setIn?.layer === 'managed';
  const stopsAll = findSwitch(policy.layers, 'disableAllHooks')?.layer === 'managed';
  return (isForced && !stopsAll ? undefined : policy.whyNoHooks) ?? failure;
}

/** Reads each marketplace's catalog once for an inventory. */
const catalogsOf = memoizeWeak((_: Inventory) => new Map<string, unknown>());

async function findInRecords({ key }: Plugin, env: Environment, inventory: Inventory): Promise<FoundPower[]> {
  const { name, marketplace } = splitKey(key);
  try {
    const known = readJsonIfPresent(path.join(configPath(env), 'plugins', 'known_marketplaces.json'));
    const folder = asText(valueAt(known, [marketplace, 'installLocation']));
    if (!folder) return [];
    const [file, catalogs] = [path.join(folder, CATALOG), catalogsOf(inventory)];
    const { parseJsonFile } = await import('../launchers.ts');
    if (!catalogs.has(file)) catalogs.set(file, parseJsonFile(file, readIfPresent(file)));
    const catalog = catalogs.get(file) as ReturnType<typeof parseJsonFile>;
    const entry = [asRecord(catalog?.value).plugins].flat().find((each) => asRecord(each).name === name);
    // Few entries declare anything, and the code that reads them is slow to load.
    const mayDeclare = Object.keys(asRecord(entry)).some((field) => /hooks|Servers|monitors|experimental/.test(field));
    return mayDeclare ? (await import('./power-files.ts')).findInCatalog(catalog, name) : [];
  } catch {
    // The scan has read the same files, and has said why the plugin cannot load.
    return [];
  }
}

export const powers: PowerRules = {
  manifests: [MANIFEST, HOOKS_FILE],
  catalog: CATALOG,
  find: async (source) => (await import('./power-files.ts')).findPowers(source),
  findInRecords,
  whyNot,
};
