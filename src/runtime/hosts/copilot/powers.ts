// What Copilot CLI allows because of a skill, and runs because of a plugin. It takes a body as plain text.
import path from 'node:path';
import { valueAt } from '../../model/json.ts';
import type { FoundPower } from '../../model/power.ts';
import { type PowerRules, type PowerSource, whyPluginIsOff } from '../../model/power-rules.ts';
import { asRecord, asText } from '../../settings/json.ts';
import {
  commandLine,
  findBodyOf,
  findPowersInFields,
  hooksAt,
  type JsonFile,
  parseJsonFile,
  serversAt,
} from '../launchers.ts';
import { MANIFESTS } from './plugins.ts';

/** In an interactive session, these tools need no approval once the skill is loaded. A skill's hooks do nothing. */
const findGrants = (source: PowerSource) =>
  findPowersInFields(findBodyOf(source)).filter(({ kind }) => kind === 'grant');

/** An event lists its hooks directly, or in groups as Claude Code has them. */
function hooksIn(json: JsonFile): FoundPower[] {
  const direct = Object.entries(asRecord(valueAt(json.value, ['hooks']))).flatMap(([detail, hooks]) =>
    [hooks].flat().flatMap((hook, at) =>
      ['bash', 'powershell', 'command', 'exec', 'url', 'prompt'].flatMap((key): FoundPower | [] => {
        const fields = asRecord(hook);
        const text = key === 'url' ? commandLine(fields, key) : asText(fields[key]);
        const line = json.lineOf(['hooks', detail, at, key]);
        return text ? { kind: 'hook', when: 'start', file: json.file, line, text, detail } : [];
      }),
    ),
  );
  return [...direct, ...hooksAt(json, ['hooks'])];
}

const serversIn = (json: JsonFile) => serversAt(json, 'mcpServers' in asRecord(json.value) ? ['mcpServers'] : []);

/** Of each kind, only the first source that is there counts. The manifest's hooks come first, and its servers last. */
function findInPlugin({ read }: PowerSource): FoundPower[] {
  const openFirst = (...names: unknown[]) =>
    names.flatMap(
      (name) => (typeof name === 'string' && parseJsonFile(name, read(path.posix.normalize(name)))) || [],
    )[0];
  const manifest = openFirst(...MANIFESTS);
  const { hooks, mcpServers } = asRecord(manifest?.value);
  const hookFile = typeof hooks === 'object' ? manifest : openFirst(hooks ?? 'hooks.json', hooks ?? 'hooks/hooks.json');
  const serverFile = openFirst('.mcp.json', '.github/mcp.json', mcpServers);
  const servers = serverFile ? serversIn(serverFile) : manifest ? serversAt(manifest, ['mcpServers']) : [];
  return [...(hookFile ? hooksIn(hookFile) : []), ...servers];
}

export const powers: PowerRules = {
  manifests: MANIFESTS,
  isOnlyForOwnUsers: true,
  unknown: "A plugin's agents, language servers and extensions are not covered, nor settings that stop one server.",
  find(source) {
    const isPlugin = source.isPlugin ?? source.main === undefined;
    return [...findGrants(source), ...(isPlugin ? findInPlugin(source) : [])];
  },
  whyNot: ({ when }, { plugin, whyOff }) => (when === 'start' && plugin ? whyPluginIsOff(plugin) : whyOff),
};
