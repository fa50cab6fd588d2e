// What Codex runs because of a skill or a plugin. It takes a body as plain text, and ignores hooks and tools in the frontmatter.
import path from 'node:path';
import { isRecord } from '../../model/collections.ts';
import { valueAt } from '../../model/json.ts';
import type { FoundPower } from '../../model/power.ts';
import { type PowerRules, type PowerSource, whyPluginIsOff } from '../../model/power-rules.ts';
import { lineAt } from '../../scan/frontmatter.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import { asRecord, asText } from '../../settings/json.ts';
import { describeServer, hooksAt, type JsonFile, parseJsonFile, serversAt } from '../launchers.ts';
import { hasPortableSchema, MANIFEST_FOLDERS } from './manifest.ts';
import { layerInEffect } from './settings.ts';
import { settingsOf } from './types.ts';

const SIDECAR = 'agents/openai.yaml';
const CLASSIC_MANIFESTS = MANIFEST_FOLDERS.map((folder) => `${folder}/plugin.json`);

/**
 * The servers that Codex offers to install when the user names the skill. That it does rests on the texts in its binary,
 * since `codex exec` installs none.
 */
function findDependencies({ read }: PowerSource): FoundPower[] {
  const text = read(SIDECAR)?.toString() ?? '';
  const parsed = text.includes('dependencies') ? parseYamlBlock(text, { allowAliases: true }) : undefined;
  const tools = parsed?.ok ? valueAt(parsed.fields, ['dependencies', 'tools']) : undefined;
  return [tools]
    .flat()
    .filter(isRecord)
    .flatMap((tool) => {
      const { text: started, detail } = describeServer(asText(tool.value) ?? '', tool);
      if (!started || asText(tool.type)?.toLowerCase() !== 'mcp') return [];
      const line = lineAt(text, Math.max(text.indexOf(asText(tool.command) ?? asText(tool.url) ?? ''), 0));
      return {
        kind: 'server',
        when: 'on_request',
        file: SIDECAR,
        line,
        text: started,
        detail: `${detail}, if you agree to install it`,
      };
    });
}

const serversIn = (json: JsonFile) => serversAt(json, 'mcpServers' in asRecord(json.value) ? ['mcpServers'] : []);

/** What a manifest names or holds takes the place of the usual file. */
function findInPlugin({ read }: PowerSource): FoundPower[] {
  const open = (name: string) => parseJsonFile(name, read(name)) ?? [];
  const [top] = ['plugin.json'].flatMap(open);
  if (top && hasPortableSchema(asRecord(top.value))) return ['mcp.json'].flatMap(open).flatMap(serversIn);
  const [manifest] = CLASSIC_MANIFESTS.flatMap(open);
  if (!manifest) return [];
  const { hooks, mcpServers } = asRecord(manifest.value);
  const filesIn = (value: unknown) =>
    [value].flat().flatMap((name) => (typeof name === 'string' ? open(path.posix.normalize(name)) : []));
  const inlineHooks = Array.isArray(hooks)
    ? [...hooks.keys()].map((at) => ['hooks', `${at}`, 'hooks'])
    : [['hooks', 'hooks']];
  return [
    ...filesIn(hooks ?? 'hooks/hooks.json').flatMap((json) => hooksAt(json, ['hooks'])),
    ...inlineHooks.flatMap((keys) => hooksAt(manifest, keys)),
    ...filesIn(mcpServers ?? '.mcp.json').flatMap(serversIn),
    ...serversAt(manifest, ['mcpServers']),
  ];
}

export const powers: PowerRules = {
  manifests: [...CLASSIC_MANIFESTS, 'plugin.json'],
  unknown: 'A hook that you trusted counts as in effect even if it has changed since. Apps are not covered.',
  find: (source) => [
    ...(source.main ? findDependencies(source) : []),
    ...((source.isPlugin ?? source.main === undefined) ? findInPlugin(source) : []),
  ],
  whyNot({ kind, when, detail = '' }, { inventory, plugin, whyOff }) {
    const pluginOff = when === 'start' && plugin ? whyPluginIsOff(plugin) : whyOff;
    if (pluginOff || kind !== 'hook') return pluginOff;
    const settings = settingsOf(inventory);
    const layer = layerInEffect(settings, 'hooks');
    if (layer?.values.hooks === false) return `features.hooks is false in ${layer.shown}`;
    const event = detail
      .replace(/ .*/s, '')
      .replace(/\B[A-Z]/g, '_$&')
      .toLowerCase();
    const isTrusted = settings.trustedHooks.some(
      (key) => key.startsWith(`${plugin?.key}:`) && key.includes(`:${event}:`),
    );
    return isTrusted ? undefined : 'Codex runs it only once you have trusted it';
  },
};
