// What Qwen Code runs, allows and sends because of a skill, a custom command or an extension.
import path from 'node:path';
import { valueAt } from '../../model/json.ts';
import type { FoundPower } from '../../model/power.ts';
import { type PowerRules, type PowerSource, whyPluginIsOff } from '../../model/power-rules.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { asText, textsIn } from '../../settings/json.ts';
import { findBodyOf, hooksAt, listHooks, parseJsonFile, serversAt } from '../launchers.ts';
import { levelOf } from './discovery.ts';
import { isPortableManifest, MANIFEST } from './extensions.ts';
import { parseFrontmatter } from './metadata.ts';
import { hookSetting, type QwenSettings } from './settings.ts';

/** A hook for any other event is dropped. */
const EVENTS =
  `PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit UserPromptExpansion
  SessionStart SessionEnd SessionDelete Stop StopFailure MessageDisplay SubagentStart SubagentStop PreCompact PostCompact
  PermissionRequest PermissionDenied TodoCreated TodoCompleted InstructionsLoaded`.split(/\s+/);

/** `!{command}` or `@{file}`, which may hold one more level of braces, as `{{args}}` has two. */
const INJECTION = /([!@])\{((?:[^{}]|\{\{?[^{}]*\}?\})*)\}/g;

/** A skill's body is plain text, and a command's frontmatter grants nothing. */
function inOwnFile(source: PowerSource): FoundPower[] {
  const { head, body, at, inField } = findBodyOf(source);
  if (source.main !== SKILL_FILE)
    return Array.from(body.matchAll(INJECTION), ({ 1: mark, 2: text = '', index }) => ({
      kind: mark === '!' ? 'command' : 'attachment',
      when: 'load',
      ...at(index),
      text: text.trim(),
      // Git writes `@{upstream}` in the commands of other agents too.
      isDoubtful: mark === '@',
    }));
  const { fields = {} } = (/allowedTools|hooks/.test(head) && parseFrontmatter(head)) || {};
  const hooks = [...listHooks(fields.hooks)].filter(
    ({ keys }) => EVENTS.includes(String(keys[0])) && /^(command|url)$/.test(String(keys.at(-1))),
  );
  const when = 'after_load';
  return [
    ...textsIn(fields.allowedTools).map(
      (text): FoundPower => ({ kind: 'grant', when, ...inField('allowedTools', text), text }),
    ),
    ...hooks.map(({ text, detail }): FoundPower => ({ kind: 'hook', when, ...inField('hooks', text), text, detail })),
  ];
}

function inExtension({ read }: PowerSource): FoundPower[] {
  const json = (file: string) => parseJsonFile(file, read(file));
  if (isPortableManifest(json('plugin.json')?.value)) {
    const servers = json('mcp.json');
    return servers ? serversAt(servers, ['mcpServers']) : [];
  }
  const manifest = json(MANIFEST);
  if (!manifest) return [];
  // Hooks stand in the manifest, else in a file that it names, else in the usual file.
  const given = valueAt(manifest.value, ['hooks']);
  const named = asText(given)?.replace(/^\$\{(extensionPath|CLAUDE_PLUGIN_ROOT)\}\//, '');
  const file = given && !named ? manifest : (named && json(path.posix.normalize(named))) || json('hooks/hooks.json');
  const hooks = file ? hooksAt(file, valueAt(file.value, ['hooks']) ? ['hooks'] : []) : [];
  return [...hooks, ...serversAt(manifest, ['mcpServers'])];
}

export const powers: PowerRules = {
  manifests: [MANIFEST],
  unknown: 'Its permission rules are not covered, nor commands in TOML, nor settings that stop one hook or server.',
  find: (source) => [
    ...(source.main ? inOwnFile(source) : []),
    ...(source.isPlugin === false ? [] : inExtension(source)),
  ],
  whyNot({ kind, when }, { inventory, skill, plugin, whyOff }) {
    const settings = inventory.settings as QwenSettings;
    const off = when === 'start' ? (plugin ? whyPluginIsOff(plugin) : 'it is not installed as an extension') : whyOff;
    const stopped = off ?? (kind === 'hook' ? hookSetting.whyStopped(settings) : undefined);
    if (stopped) return stopped;
    if (kind === 'hook' && when !== 'start' && skill?.scope === 'extension')
      return "the hooks in an extension's skill are ignored";
    const needsTrust = kind === 'server' || (when === 'after_load' && skill && levelOf(skill) === 'project');
    return needsTrust && settings.distrust ? 'the project is not trusted' : undefined;
  },
};
