import { span } from '../../../components/line.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { briefPath, type Environment } from '../../../runtime/environment.ts';
import type { Host } from '../../../runtime/hosts/host.ts';
import { nameOfRoot, writableRoots } from '../../../runtime/lifecycle/locations.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import type { ManagedSource } from '../../../runtime/model/managed.ts';
import type { Pane } from './pane.ts';

/** A root to add to, or a managed source, which has its own place. */
export interface Destination {
  key: string;
  path: string;
  isSource?: boolean;
}

const rootsOf = rememberLast((host: Host, env: Environment): Destination[] =>
  writableRoots(host, env).map((root) => ({ key: nameOfRoot(root), path: root.path })),
);

const withSources = rememberLast((roots: readonly Destination[], sources: readonly ManagedSource[], typed: string) => [
  ...sources.filter(({ id }) => matchesWords(typed, id)).map(({ id, path }) => ({ key: id, path, isSource: true })),
  ...roots,
]);

const listOf = (action: string): Pick<Pane<Destination>, 'columns' | 'empty'> => ({
  columns: ({ env }) => [
    {
      title: action.toUpperCase(),
      width: 14,
      cell: ({ isSource }) => [span(isSource ? 'managed source' : 'into root', 'dim')],
    },
    { title: '', width: 20, cell: ({ key }) => [span(key)] },
    { title: '', cell: ({ path }) => [span(briefPath(env, path), 'dim')] },
  ],
  empty: () => [],
});

export const newPane: Pane<Destination> = {
  title: 'New',
  field: { label: () => 'Name: ' },
  typingHint: 'such as release-notes; the arrows pick a root',
  items: ({ host, env }) => rootsOf(host, env),
  ...listOf('new skill'),
};

export const installPane: Pane<Destination> = {
  title: 'Install',
  field: { label: () => 'Folder: ' },
  typingHint: "the path of a skill's folder; the arrows pick a row",
  items: ({ host, env, sources, lists }) => withSources(rootsOf(host, env), sources, lists.install.filter),
  ...listOf('install'),
};
