// Scans and follows several hosts at once, so that they share their reads of the disk.

import { lockFilesOf } from '../../catalog/origins.ts';
import { rememberedContext } from '../../catalog/picks.ts';
import type { Setting } from '../../catalog/view.ts';
import { HOSTS } from '../../hosts/index.ts';
import { isPresent } from '../../hosts/presence.ts';
import { type Environment, journalFile } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import type { Discovery } from '../../model/skill.ts';
import type { FollowListener, FollowTarget } from '../../scan/follow.ts';
import defer * as following from '../../scan/follow.ts';
import { type ScanDepth, Scanner } from '../../scan/scanner.ts';

/** The agents that are present, and any that the user has picked. */
export const hostsInUse = (env: Environment, ...picked: readonly Host[]) =>
  HOSTS.filter((host) => picked.some(({ id }) => id === host.id) || isPresent(host, env)).map((host) => host.load());

/** A discovery for each host, in their order. A file is read once, however many of them see it. */
export function scanHosts(
  hosts: readonly Host[],
  env: Environment,
  depth: ScanDepth,
  scanner = new Scanner(env),
): Promise<Discovery[]> {
  const scan = async () => {
    const discoveries: Discovery[] = [];
    for (const host of hosts) discoveries.push(await host.discover(env, scanner, depth));
    return discoveries;
  };
  return hosts.length > 1 ? scanner.sharingReads(scan) : scan();
}

/** The same place for another agent. A window given for the run holds for it too, but a model is one agent's. */
export function settingFor(host: Host, setting: Setting): Setting {
  const { env, context } = setting;
  if (host.id === setting.host.id) return { host, env, context };
  const { contextWindow, remembered, offered } = context;
  const isGiven = contextWindow !== undefined && !remembered;
  return { host, env, context: isGiven ? { contextWindow, offered } : rememberedContext(env, host.id, offered) };
}

/** The other agents that are present. */
export const otherHosts = ({ host, env }: Setting) => hostsInUse(env).filter(({ id }) => id !== host.id);

/** Only verdicts are shown for the other agents, and those need no bodies. */
const headsOnly = (host: Host): Host => ({ ...host, discover: (env, scanner) => host.discover(env, scanner, 'head') });

/** Follows all that a view of a host is made from: its roots, its settings, the lock files and the journal. */
export function followHost(
  host: Host,
  env: Environment,
  listener: FollowListener,
  {
    depth,
    others = [],
    readsAllBodies,
  }: { depth?: ScanDepth; others?: readonly Host[]; readsAllBodies?: boolean } = {},
) {
  const hosts = [host, ...(readsAllBodies ? others : others.map(headsOnly))];
  const discover: FollowTarget['discover'] = async (scanner, depth) => {
    const [own, ...rest] = await scanHosts(hosts, env, depth, scanner);
    return [own as Discovery, rest];
  };
  const files = [...hosts.flatMap((each) => each.settingsFiles(env)), ...lockFilesOf(env), journalFile(env)];
  return following.follow(env, { discover, files, depth }, listener);
}
