// What skilltop takes from the process that it runs in: the environment, and what its terminal can show.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment, Variables } from '../runtime/model/environment.ts';
import type { Result } from '../runtime/model/result.ts';
import { ok, refuse } from '../runtime/model/result.ts';
import { listHosts } from '../runtime/session/hosts.ts';

/** Set by the build, from a digest of all that went into it. */
declare const BUILD_ID: string;

export type Place = Pick<Environment, 'home' | 'project' | 'variables' | 'options' | 'isThrowaway'>;

interface Given {
  home?: string;
  project?: string;
  variables?: Variables;
  /** May hold other keys too. */
  hostOptions: Readonly<Record<string, unknown>>;
}

/** What is not given comes from this process. */
export function placeFrom(given: Given): Result<Place> {
  const home = path.resolve(given.home ?? os.homedir());
  const project = path.resolve(given.project ?? '.');
  if (!fs.existsSync(project) || !fs.statSync(project).isDirectory())
    return refuse('no_project', `The project ${project} is not a folder.`);
  // There the project's roots would be the user's own, and a write would land on the wrong ref.
  const startedAtHome =
    given.project === undefined && fs.existsSync(home) && fs.realpathSync(home) === fs.realpathSync(project);
  const named = listHosts()
    .flatMap((host) => host.options ?? [])
    .flatMap(({ name }) => {
      const value = given.hostOptions[name];
      return typeof value === 'string' ? [[name, path.resolve(value)]] : [];
    });
  return ok({
    home,
    project: startedAtHome ? undefined : project,
    variables: { ...(given.variables ?? process.env) },
    options: Object.fromEntries(named),
  });
}

/** Windows ignores the case of a variable's name, and calls PATH `Path`. A copy of its variables would not ignore it. */
const withUpperCaseNames = (variables: Variables): Variables => ({
  ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [name.toUpperCase(), value])),
  ...variables,
});

export function environmentAt(place: Place): Environment {
  const { platform } = process;
  const variables = platform === 'win32' ? withUpperCaseNames(place.variables) : place.variables;
  return { ...place, variables, platform, build: BUILD_ID };
}

const HANGUP_STATUS = 129;

/** Ends the process when its terminal has gone. A plain exit has Node reset that terminal and abort, but Windows has no signal. */
export function hangUp(): void {
  if (process.platform === 'win32') process.exit(HANGUP_STATUS);
  process.kill(process.pid, 'SIGHUP');
}

export interface Capabilities {
  colour: boolean;
  unicode: boolean;
}

/** What the user's terminal can show. No locale at all is taken for UTF-8, since SSH often passes none on. */
export function capabilitiesOf({ NO_COLOR, TERM, LC_ALL, LC_CTYPE, LANG }: Variables): Capabilities {
  const locale = LC_ALL || LC_CTYPE || LANG;
  return { colour: !NO_COLOR && TERM !== 'dumb', unicode: !locale || /utf-?8/i.test(locale) };
}
