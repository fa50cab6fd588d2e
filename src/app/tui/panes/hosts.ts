import { span } from '../../../components/line.ts';
import { BLANK } from '../../../components/prose.ts';
import { oncePer } from '../../../runtime/collections.ts';
import { type Environment, shortPath } from '../../../runtime/environment.ts';
import type { Host } from '../../../runtime/hosts/host.ts';
import { HOSTS } from '../../../runtime/hosts/index.ts';
import { isPresent } from '../../../runtime/hosts/presence.ts';
import { section } from '../../present/skill.ts';
import type { Pane } from './pane.ts';

interface HostItem {
  key: string;
  host: Host;
  isPresent: boolean;
}

const hostsIn = oncePer((env: Environment) =>
  HOSTS.map((host): HostItem => ({ key: host.id, host, isPresent: isPresent(host, env) })),
);

export const hostsPane: Pane<HostItem> = {
  title: 'Agent',
  items: ({ env }) => hostsIn(env),

  columns: (state) => [
    {
      title: 'AGENT',
      cell: ({ host }) => [span(host.label), span(host.id === state.host.id ? '  open' : '', 'accent')],
    },
    { title: '--host', width: 8, cell: ({ key }) => [span(key, 'dim')] },
    { title: 'PRESENT', width: 7, cell: ({ isPresent }) => [isPresent ? span('yes', 'good') : span('no', 'dim')] },
  ],

  detail: ({ env }, { host }) => [
    { text: host.label, tone: 'title' },
    BLANK,
    { text: `${host.wording.budgetRule}.` },
    ...section(
      'Looks in',
      host.roots(env).map(({ path }) => ({ text: shortPath(env, path), tone: 'dim' })),
    ),
  ],

  empty: () => [],
};
