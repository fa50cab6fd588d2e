import { rememberedContext } from '../../catalog/picks.ts';
import { type LibraryView, readView, type Setting } from '../../catalog/view.ts';
import type { Host } from '../../model/host.ts';
import type { Discovery } from '../../model/skill.ts';
import type { ScanDepth } from '../../scan/scanner.ts';
import { hostsInUse, scanHosts } from './scan.ts';

/** The same place for another agent. A window given for the run holds for it too, but a model is one agent's. */
export function settingFor(host: Host, setting: Setting): Setting {
  const { env, context } = setting;
  if (host.id === setting.host.id) return { host, env, context };
  const { contextWindow, remembered, offered } = context;
  const isGiven = contextWindow !== undefined && !remembered;
  return { host, env, context: isGiven ? { contextWindow, offered } : rememberedContext(env, host.id, offered) };
}

export async function loadViews(
  hosts: readonly Host[],
  setting: Setting,
  depth: ScanDepth = 'head',
): Promise<LibraryView[]> {
  const discoveries = await scanHosts(hosts, setting.env, depth);
  return hosts.map((host, index) => readView(settingFor(host, setting), discoveries[index] as Discovery));
}

/** The other agents that are present. */
export const otherHosts = ({ host, env }: Setting) => hostsInUse(env).filter(({ id }) => id !== host.id);

export const otherViews = (setting: Setting) => loadViews(otherHosts(setting), setting);
