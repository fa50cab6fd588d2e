import type { Environment } from '../../model/environment.ts';
import { journalFile } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import type { Discovery } from '../../model/skill.ts';
import { type FollowListener, type FollowTarget, follow } from '../../scan/follow.ts';
import type { ScanDepth } from '../../scan/scanner.ts';
import { scanHosts } from './scan.ts';

/** Only verdicts are shown for the other agents, and those need no bodies. */
const headsOnly = (host: Host): Host => ({ ...host, discover: (env, scanner) => host.discover(env, scanner, 'head') });

/** Follows all that a view of a host is made from: its roots, its settings and the journal. */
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
  const files = [...hosts.flatMap((each) => each.settingsFiles(env)), journalFile(env)];
  return follow(env, { discover, files, depth }, listener);
}
