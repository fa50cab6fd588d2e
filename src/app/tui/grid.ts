import { type Grid, gridOf } from '../../runtime/agents/grid.ts';
import { settingFor } from '../../runtime/agents/views.ts';
import { type LibraryView, type Setting, viewOf } from '../../runtime/catalog/view.ts';
import { rememberLast } from '../../runtime/collections.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import type { Discovery } from '../../runtime/model/skill.ts';
import { rememberedContext } from '../../runtime/picks.ts';
import type { AppState } from './state.ts';

/** The agents that are followed beside the open one. */
export const otherAgents = ({ agents = [], host }: AppState): Host[] => agents.filter(({ id }) => id !== host.id);

/** An agent under the options that the app was started with. Its saved window is read afresh, since `M` may have changed it. */
export function settingAt(launched: Setting, host: Host): Setting {
  const { env, context } = settingFor(host, launched);
  return { host, env, context: context.remembered ? rememberedContext(env, host.id, context.offered) : context };
}

// Any change to settings makes a new `view`, so the other agents' are then read again too.
const remembered = rememberLast(
  (
    view: LibraryView,
    agents: readonly Host[],
    others: AppState['others'],
    othersUsage: AppState['othersUsage'],
    launched: Setting,
  ) => {
    if (others.length < agents.length - 1) return undefined;
    const left = [...others];
    return gridOf(
      agents.map((host) =>
        host.id === view.host.id
          ? view
          : {
              ...viewOf(settingAt(launched, host), left.shift() as Discovery),
              usage: othersUsage[host.id],
            },
      ),
    );
  },
);

/** Only while its pane is open, so that no other pays for it. */
export const gridFor = ({ pane, view, agents, others, othersUsage, launched }: AppState): Grid | undefined =>
  pane === 'agents' && view && agents ? remembered(view, agents, others, othersUsage, launched) : undefined;
