import type { LibraryView } from '../catalog/view.ts';
import { type Environment, shortPath } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import { describeOwner, type Root } from '../model/skill.ts';
import { ok, type Result, refuse } from '../result.ts';

export const nameOfRoot = ({ scope, source }: Root) => `${scope}:${source}`;

/** The roots that a skill may be added to: the agent's own first, and among equals the user's before the project's. */
export function writableRoots(host: Host, env: Environment): Root[] {
  const rank = ({ scope, source }: Root) => 2 * Number(source !== host.ownSource) + Number(scope !== 'user');
  return host
    .roots(env)
    .filter((root) => !describeOwner(root) && /[\\/]skills$/.test(root.path))
    .filter(({ scope }) => scope !== 'project' || env.project !== undefined)
    .sort((a, b) => rank(a) - rank(b));
}

export interface RootChoice {
  /** `scope:source`, or a scope. */
  root?: string;
  /** By default, the user's. */
  scope?: string;
}

/** The root that is chosen, if the agent would read a skill that is added to it. */
export function rootFor({ host, env, inventory }: LibraryView, { root, scope = 'user' }: RootChoice): Result<Root> {
  const roots = writableRoots(host, env);
  const wanted = root ?? scope;
  const found = roots.find((each) => nameOfRoot(each) === wanted || each.scope === wanted);
  if (!found)
    return refuse(
      'no_root',
      `${host.label} reads no root "${wanted}" here. It reads ${roots.map(nameOfRoot).join(', ')}.`,
    );
  const unusable = inventory.diagnostics.find(({ path }) => path === found.path);
  const cause = unusable ? `${unusable.message} ${unusable.remedy}` : host.whyIgnored?.(env, found);
  return cause
    ? refuse('ignored_root', `${host.label} would not see it in ${shortPath(env, found.path)}. ${cause}`)
    : ok(found);
}
