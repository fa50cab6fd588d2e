import { HOSTS } from '../../hosts/index.ts';
import { isPresent } from '../../hosts/presence.ts';
import type { Environment } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import type { Discovery } from '../../model/skill.ts';
import { type ScanDepth, Scanner } from '../../scan/scanner.ts';

/** The agents that are present, and any that the user has picked. */
export const hostsInUse = (env: Environment, ...picked: readonly Host[]) =>
  HOSTS.filter((host) => picked.some(({ id }) => id === host.id) || isPresent(host, env));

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
