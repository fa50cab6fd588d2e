// Qwen Code's settings: which files count, and what skilltop keeps of them.
import { resolveVariablePath } from '../../disk/files.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { Plugin } from '../../model/plugin.ts';
import { ok } from '../../model/result.ts';
import { collatedOrder } from '../../scan/collation.ts';
import { unseenProblem } from '../../scan/unseen.ts';
import { asText, textsIn } from '../../settings/json.ts';
import {
  type JsonFormat,
  jsonLayers,
  type LayeredSettings,
  readJsonFile,
  readJsonLayer,
  toSettingsFault,
} from '../../settings/json-layers.ts';
import { applyKeys } from '../../settings/keys.ts';
import type { SettingsStore } from '../../settings/store.ts';
import { type Enablement, type ExtensionRules, enablementFile, readEnablement, withSwitch } from '../extensions.ts';
import { powerSwitch } from '../strategies.ts';
import {
  applyTrust,
  findLayerFiles,
  findProjectBesides,
  findTrustRules,
  layerWith,
  outsideProject,
} from '../trusted-layers.ts';
import type { QwenDiscoveryData } from './discovery.ts';
import { LABEL, qwenPath } from './outline.ts';

export const LISTS = {
  disabled: ['skills', 'disabled'],
  defaultDisabled: ['skills', 'defaultDisabled'],
  enabled: ['skills', 'enabled'],
  commands: ['slashCommands', 'disabled'],
};

interface Values {
  directories?: readonly string[];
  disabledLevels?: readonly string[];
  checksTrust?: boolean;
  disableAllHooks?: boolean;
  runtimeFolder?: string;
}

export interface QwenSettings extends ReturnType<typeof readLayers>, QwenDiscoveryData {
  enablement: Enablement;
  extensions: readonly Plugin[];
  /** By name, its position in the order of the user's locale, by which the agent sorts. */
  positions: ReadonlyMap<string, number>;
}

export const EXTENSIONS: ExtensionRules = {
  label: LABEL,
  folder: (env) => qwenPath(env, 'extensions'),
  home: (env) => env.home,
  installRecord: '.qwen-extension-install.json',
  keepsProjectRules: true,
};

const SYSTEM_FOLDERS = {
  linux: '/etc/qwen-code',
  darwin: '/Library/Application Support/QwenCode',
  win32: 'C:\\ProgramData\\qwen-code',
};

export const findSettingsFiles = (env: Environment) =>
  findLayerFiles(env, {
    name: '.qwen',
    prefix: 'QWEN_CODE',
    system: SYSTEM_FOLDERS,
    user: qwenPath(env),
    project: findProjectBesides(env, env.home),
  });

export const trustFilePath = (env: Environment) =>
  resolveVariablePath(env, 'QWEN_CODE_TRUSTED_FOLDERS_PATH') ?? qwenPath(env, 'trustedFolders.json');

const BY_HAND = 'Correct that by hand. Until then skilltop changes no switch.';

const FORMAT: JsonFormat<Values> = {
  comments: true,
  bom: true,
  lists: Object.values(LISTS),
  skipsOddItems: true,
  describeFault: (shown, cause) => ({
    message: `${LABEL} does not start with ${shown} as it is: ${cause}.`,
    remedy: BY_HAND,
  }),
  pick(document, { variables }) {
    const expand = (text: string) =>
      text.replace(/\$(?:(\w+)|\{([^}]+)\})/g, (written, bare, braced) => asText(variables[bare ?? braced]) ?? written);
    const flag = (...path: string[]) => (valueAt(document, path) === undefined ? undefined : !!valueAt(document, path));
    const runtimeFolder = asText(valueAt(document, ['advanced', 'runtimeOutputDir']));
    return ok({
      directories: textsIn(valueAt(document, ['skills', 'directories'])).flatMap((each) => expand(each).trim() || []),
      disabledLevels: textsIn(valueAt(document, ['skills', 'disabledLevels'])),
      checksTrust: flag('security', 'folderTrust', 'enabled'),
      disableAllHooks: flag('disableAllHooks'),
      runtimeFolder: runtimeFolder && expand(runtimeFolder),
    });
  },
};

const PROJECT_FORMAT: JsonFormat<Values> = {
  ...FORMAT,
  describeFault: (shown, cause) => ({
    message: `${LABEL} cannot use ${shown}, and may empty it when it starts: ${cause}.`,
    remedy: BY_HAND,
  }),
};

/** Of the rules that cover the start folder, the deepest decides, and at equal depth the one that distrusts. */
function whyDistrusted(env: Environment, rules: Record<string, unknown>) {
  const [decisive] = findTrustRules(env, rules).sort(
    (a, b) => b.covered.length - a.covered.length || Number(a.trusts) - Number(b.trusts),
  );
  if (decisive?.trusts) return undefined;
  const cause = decisive
    ? `${shortPath(env, decisive.folder)} is marked as untrusted`
    : 'this one has not been trusted';
  const message = `${LABEL} reads a project's settings only in a trusted folder, and ${cause}.`;
  return unseenProblem('untrusted', message, 'Start qwen here, and run /trust.');
}

/** The part of the settings that is known before discovery. Every folder is trusted until a setting turns the check on. */
export function readLayers(env: Environment) {
  const all = findSettingsFiles(env).map((file) => readJsonLayer(env, file, file.project ? PROJECT_FORMAT : FORMAT));
  const checksTrust = !env.trustsProject && layerWith(outsideProject(all), 'checksTrust')?.values.checksTrust;
  const trust = checksTrust ? readJsonFile(trustFilePath(env), { comments: true }) : undefined;
  const state: LayeredSettings['state'] =
    all.find(({ fault }) => fault)?.fault ??
    (trust?.ok === false ? toSettingsFault(env, trustFilePath(env), trust, FORMAT) : { ok: true });
  return { ...applyTrust(all, trust && whyDistrusted(env, trust.ok ? trust.value.document : {})), state };
}

const layered = jsonLayers(findSettingsFiles, FORMAT);

const underRules = (enablement: Enablement, { installed }: QwenDiscoveryData) => ({
  enablement,
  extensions: installed.map((extension) => withSwitch(extension, enablement)),
});

export const store: SettingsStore<QwenSettings> = {
  planWrite: layered.planWrite,
  files: (env) => [...findSettingsFiles(env), enablementFile(EXTENSIONS, env)],
  read(env, discovery) {
    const found = discovery.hostData as QwenDiscoveryData;
    const enablement = readEnablement(EXTENSIONS, env);
    const notes = enablement.fault ? [enablement.fault] : undefined;
    const names = discovery.skills.map(({ name }) => name);
    const order = collatedOrder(env, names, { list: `qwen ${env.project}` });
    const positions = new Map(order.map((index, position) => [names[index] as string, position]));
    return { ...readLayers(env), ...found, ...underRules(enablement, found), positions, notes };
  },
  apply(settings, edit) {
    const { enablement } = settings;
    if (edit.file !== enablement.file) return layered.apply(settings, edit);
    return { ...settings, ...underRules({ ...enablement, values: applyKeys(enablement.values, edit.keys) }, settings) };
  },
};

/** No setting moves the threshold of the catalog, so the one setting is the switch for all hooks. */
export const hookSetting = powerSwitch(LABEL, {
  key: 'disableAllHooks',
  meaning: 'Stop all hooks',
  stops: {
    kind: 'hook',
    value: true,
    reach: "It stops the hooks of every skill and extension, and also your own and the project's. Servers still run.",
  },
});
