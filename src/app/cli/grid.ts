import { type Grid, gridOf } from '../../runtime/agents/grid.ts';
import { hostsInUse } from '../../runtime/agents/scan.ts';
import { loadViews } from '../../runtime/agents/views.ts';
import { scanDepthFor } from '../../runtime/catalog/filter.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import { needsUsage } from '../../runtime/model/filter.ts';
import type { Request } from './command.ts';
import { withUsage } from './with-usage.ts';

/** The agents that are present, with any that the command line names. Where there is none, the default one. */
export function hostsOf({ setting, options }: Request, ...named: readonly Host[]): readonly Host[] {
  const picked = options.host === setting.host.id || setting.env.isThrowaway ? [setting.host] : [];
  const hosts = hostsInUse(setting.env, ...picked, ...named);
  return hosts.length > 0 ? hosts : [setting.host];
}

export const loadGrid = async (request: Request, ...named: readonly Host[]): Promise<Grid> =>
  gridOf(await loadViews(hostsOf(request, ...named), request.setting));

/** Reads the agents' usage and the skills' bodies only if the filter needs them. */
export async function loadGridFor(request: Request, filter = ''): Promise<Grid> {
  const views = await loadViews(hostsOf(request), request.setting, scanDepthFor(filter));
  if (needsUsage(filter)) for (const [at, view] of views.entries()) views[at] = await withUsage(view);
  return gridOf(views);
}
