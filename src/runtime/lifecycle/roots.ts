import type { Environment } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import { ok, type Result, refuse } from '../result.ts';
import type { Root } from '../skills/types.ts';

/** The scopes whose folders are the user's to keep. Any other, as a plugin's, is someone else's and may go with an update. */
export const isUsersScope = (scope: string) => ['user', 'project', 'workspace'].includes(scope);

export const nameOfRoot = ({ scope, source }: Root) => `${scope}:${source}`;

/** The roots that a skill may be added to: the agent's own first, and among equals the user's before the project's. */
export function writableRoots(host: Host, env: Environment): Root[] {
  const rank = ({ scope, source }: Root) => 2 * Number(source !== host.ownSource) + Number(scope !== 'user');
  return host
    .roots(env)
    .filter(({ scope, path }) => isUsersScope(scope) && /[\\/]skills$/.test(path))
    .filter(({ scope }) => scope !== 'project' || env.project !== undefined)
    .sort((a, b) => rank(a) - rank(b));
}

/** The root named as `scope:source`, else the first of a scope, by default the user's. */
export function rootFor(
  host: Host,
  env: Environment,
  { root, scope = 'user' }: { root?: string; scope?: string },
): Result<Root> {
  const roots = writableRoots(host, env);
  const found = roots.find((each) => (root ? [nameOfRoot(each), each.scope].includes(root) : each.scope === scope));
  const known = roots.map(nameOfRoot).join(', ');
  return found
    ? ok(found)
    : refuse('no_root', `${host.label} reads no root "${root ?? scope}" here. It reads ${known}.`);
}
