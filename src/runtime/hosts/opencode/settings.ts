// Reduces OpenCode's config to the settings that bear on skills, and makes an edit to it in memory or in bytes.

import path from 'node:path';
import { isRecord, memoizeWeak } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { NamedRule } from '../../model/host.ts';
import { valueAt } from '../../model/json.ts';
import { refuseFor } from '../../model/result.ts';
import type { Discovery } from '../../model/skill.ts';
import { counted } from '../../model/wording.ts';
import { collatedOrder } from '../../scan/collation.ts';
import { pendingKeys } from '../../settings/keys.ts';
import { checkTextEdit, type Settings, type SettingsFile, type SettingsStore } from '../../settings/store.ts';
import { groupNamesakes, type Namesakes } from './catalog.ts';
import { type Config, type ConfigSource, editSource, readConfig, withSource } from './config.ts';
import { type OpenCodeDiscoveryData, sharedRoots } from './discovery.ts';
import { CONFIG_FILE, configPath, findConfigLocations, findProjectTop, LABEL, readsProjectConfig } from './paths.ts';
import { isWildcard, TOOL } from './rules.ts';
import type { RuleChange } from './solver.ts';

export interface OpenCodeSettings extends Settings {
  config: Config;
  /** By layer, the files to create where none exists, the usual one first. */
  newFiles: Readonly<Record<string, readonly string[]>>;
  contextWindow?: number;
  namesakesByName: ReadonlyMap<string, Namesakes>;
  /** The indexes of the skills, in the catalog's order. */
  order: readonly number[];
}

/** What depends on the skills alone, and so need not be worked out again after a switch. */
const indexSkillsIn = memoizeWeak((env: Environment) =>
  memoizeWeak(({ skills }: Discovery) => {
    const names = skills.map(({ name }) => name);
    const order = collatedOrder(env, names, { list: `opencode ${env.project}`, locale: 'en-US' });
    return { order, namesakesByName: groupNamesakes(skills) };
  }),
);

/** The keys of `permission.skill` that are no patterns. Skills from an address are not known here, so then there are none. */
export const namedRules = ({ config }: OpenCodeSettings): NamedRule[] =>
  (config.skillUrls.length > 0 ? [] : config.sources).flatMap(({ file, document }) => {
    const rules = valueAt(document, ['permission', TOOL]);
    if (!file || !isRecord(rules)) return [];
    return Object.keys(rules)
      .filter((name) => !isWildcard(name))
      .map((name) => ({ file: file.path, key: `permission.${TOOL}`, name, isProjects: file.layer === 'project' }));
  });

function configNotes(env: Environment, { skillUrls }: Config): string[] {
  const notes = sharedRoots(env).flatMap(({ name, disabledBy }) =>
    disabledBy ? `${disabledBy} is set, so ${LABEL} reads no .${name}/skills folder.` : [],
  );
  if (!readsProjectConfig(env))
    notes.push(
      `OPENCODE_DISABLE_PROJECT_CONFIG is set, so ${LABEL} reads neither a project's config nor its .opencode folder.`,
    );
  if (skillUrls.length > 0) {
    const addresses = counted(skillUrls.length, 'address', 'addresses');
    notes.push(
      `${LABEL} also downloads skills from ${addresses} in skills.urls. skilltop neither lists nor counts those.`,
    );
  }
  return notes;
}

const findSource = ({ config }: OpenCodeSettings, file: SettingsFile) =>
  config.sources.find((source) => source.path === file.path) as ConfigSource;

export const store: SettingsStore<OpenCodeSettings> = {
  files: (env) =>
    findConfigLocations(env).flatMap(({ path: file, layer = 'other', project }) =>
      file ? { layer, path: file, project } : [],
    ),
  read(env, discovery) {
    const { agentFiles, listedModel } = discovery.hostData as OpenCodeDiscoveryData;
    const config = readConfig(env, agentFiles);
    const contextWindow =
      config.contextWindow ?? (listedModel?.model === config.model ? listedModel?.contextWindow : undefined);
    // A rule at the project's top holds wherever in the project the agent starts.
    const top = findProjectTop(env);
    return {
      config,
      newFiles: {
        user: [path.join(configPath(env), CONFIG_FILE)],
        project: [path.join(top, CONFIG_FILE), path.join(top, '.opencode', CONFIG_FILE)],
      },
      contextWindow,
      ...indexSkillsIn(env)(discovery),
      state: config.sources.find(({ fault }) => fault)?.fault ?? { ok: true },
      configuresWindow: contextWindow !== undefined,
      notes: configNotes(env, config),
    };
  },
  apply(settings, { file, keys }) {
    const edited = editSource(findSource(settings, file), keys);
    return edited.ok ? { ...settings, config: withSource(settings.config, edited.value) } : settings;
  },
  planWrite(_env, settings, { file, keys: wanted }) {
    if (!settings.state.ok) return refuseFor(settings.state);
    const target = findSource(settings, file);
    // A key that only moves to the end of its table has its new value already, and would otherwise count as done.
    const presentValueOf = (key: readonly string[]) => {
      const moved = wanted.find((change: RuleChange) => change.path === key && change.last);
      return moved ? moved.before : valueAt(target.document, key);
    };
    const pending = pendingKeys(wanted, presentValueOf, (value) => value === 'allow');
    if (!pending.ok) return pending;
    const edited = editSource(target, pending.value);
    if (!edited.ok) return edited;
    const keys = pending.value.map(({ last, ...key }: RuleChange) => key);
    return checkTextEdit(target.shown, { path: file.path, before: target.bytes, after: edited.value.bytes, keys });
  },
};
