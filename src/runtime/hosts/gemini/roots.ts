import type { Environment } from '../../environment.ts';
import type { Root, UnseenProblem } from '../../model/skill.ts';
import { extensionsOf, type Look } from './extensions.ts';
import { projectRoots, userRoots } from './places.ts';
import { readLayers } from './settings.ts';

export interface Place {
  root: Root;
  /** Why none of its skills is loaded. */
  bar?: UnseenProblem;
}

/** The one that wins comes first. */
export function placesOf(env: Environment, look: Look, notes: string[] = []): Place[] {
  const settings = readLayers(env);
  return [
    ...projectRoots(env).map((root) => ({ root, bar: settings.distrust })),
    ...userRoots(env).map((root) => ({ root })),
    ...extensionsOf(env, settings, look, notes),
  ];
}

export const rootsOf = (env: Environment) => placesOf(env, () => {}).map(({ root }) => root);

export function whyIgnored(env: Environment, { path }: Root): string | undefined {
  const bar = placesOf(env, () => {}).find(({ root }) => root.path === path)?.bar;
  return bar && `${bar.message} ${bar.remedy}`;
}
