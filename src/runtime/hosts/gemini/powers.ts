// What Gemini CLI runs because of an extension. It takes a skill's body as plain text, and its frontmatter grants nothing.
// The client check covers hooks and servers. The rest is read from the client's code: activating a skill asks the user, sends
// the body with a tree of its file names, and adds its folder to the workspace. `!{...}` and `@{...}` do nothing in a skill.
import { type PowerRules, whyPluginIsOff } from '../../model/power-rules.ts';
import { hooksAt, parseJsonFile, serversAt } from '../launchers.ts';
import { type GeminiSettings, hookSetting } from './settings.ts';

const MANIFEST = 'gemini-extension.json';
const HOOKS_FILE = 'hooks/hooks.json';

export const powers: PowerRules = {
  manifests: [MANIFEST],
  unknown: "An extension's custom commands and policies are not covered, nor settings that stop one hook or server.",
  find({ read, isPlugin }) {
    const manifest = isPlugin === false ? undefined : parseJsonFile(MANIFEST, read(MANIFEST));
    if (!manifest) return [];
    const hooks = parseJsonFile(HOOKS_FILE, read(HOOKS_FILE));
    return [...(hooks ? hooksAt(hooks, ['hooks']) : []), ...serversAt(manifest, ['mcpServers'])];
  },
  whyNot({ kind }, { inventory, plugin }) {
    const settings = inventory.settings as GeminiSettings;
    const pluginOff = plugin && whyPluginIsOff(plugin);
    if (pluginOff) return pluginOff;
    if (kind === 'hook') return hookSetting.whyStopped(settings);
    return settings.distrust && 'the project is not trusted';
  },
};
