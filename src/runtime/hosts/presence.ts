// Which agents the user has, told from a quick look at their folders. This runs at start-up, so it reads no skill.
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../model/environment.ts';
import type { Host, HostOutline } from '../model/host.ts';
import { isBundled } from '../model/skill.ts';
import { HOSTS, type KnownHost } from './index.ts';

/** Deep enough for a plugin cache: marketplace, plugin, version, `skills`, and the skill's folder. */
const DEEPEST = 5;
const MOST_FOLDERS = 200;

/** Stops at the first skill file. Dot folders hold none of the user's: Codex keeps its bundled skills in one. */
function holdsSkills(root: string): boolean {
  const skillFile = path.basename(root) === 'commands' ? /\.md$/ : /^skill\.md$/i;
  let foldersLeft = MOST_FOLDERS;
  function search(folder: string, depth: number): boolean {
    let listing: fs.Dir | undefined;
    try {
      listing = fs.opendirSync(folder);
      for (let entry = listing.readSync(); entry && foldersLeft > 0; entry = listing.readSync()) {
        if (entry.name.startsWith('.')) continue;
        if (skillFile.test(entry.name)) return true;
        if (entry.isFile() || depth === DEEPEST) continue;
        foldersLeft--;
        if (search(path.join(folder, entry.name), depth + 1)) return true;
      }
    } catch {
      // What cannot be listed shows no skill, and a scan says why.
    } finally {
      listing?.closeSync();
    }
    return false;
  }
  return fs.existsSync(root) && search(root, 0);
}

const hasOwnSkills = (host: HostOutline, env: Environment) => host.ownFolders(env).some(holdsSkills);

/** Whether it has skills in any root, even one that it shares, such as `.agents`. Bundled skills do not count. */
function hasSkills(host: KnownHost, env: Environment): boolean {
  if (hasOwnSkills(host, env)) return true;
  return host
    .load()
    .roots(env)
    .some((root) => !isBundled(root) && holdsSkills(root.path));
}

/** The agent has written a file of its own, or one of its own roots holds skills. */
export const isPresent = (host: HostOutline, env: Environment) => host.isSetUp(env) || hasOwnSkills(host, env);

/**
 * The default host: the first that has been run and has skills, or else has skills of its own, or else has been run, or
 * else the first of all.
 */
export function detectHost(env: Environment): Host {
  const setUp = HOSTS.filter((host) => host.isSetUp(env));
  const host =
    setUp.find((host) => hasSkills(host, env)) ??
    HOSTS.find((host) => !setUp.includes(host) && hasOwnSkills(host, env)) ??
    setUp[0] ??
    (HOSTS[0] as KnownHost);
  return host.load();
}
