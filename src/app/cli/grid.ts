import { type Grid, gridOf } from '../../runtime/agents/grid.ts';
import { hostsInUse } from '../../runtime/agents/scan.ts';
import { loadViews } from '../../runtime/agents/views.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import type { Request } from './command.ts';

/** The agents that are set up, with any that the command line names. Where there is none, the default one. */
export function hostsOf({ setting, options }: Request, ...named: readonly Host[]): readonly Host[] {
  const picked = options.host === setting.host.id || setting.env.isThrowaway ? [setting.host] : [];
  const hosts = hostsInUse(setting.env, ...picked, ...named);
  return hosts.length > 0 ? hosts : [setting.host];
}

export const loadGrid = async (request: Request, ...named: readonly Host[]): Promise<Grid> =>
  gridOf(await loadViews(hostsOf(request, ...named), request.setting));
