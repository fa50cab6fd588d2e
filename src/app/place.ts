import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment, Variables } from '../runtime/environment.ts';
import type { Host } from '../runtime/hosts/host.ts';
import { HOSTS, hostById } from '../runtime/hosts/index.ts';
import { detectHost } from '../runtime/hosts/presence.ts';
import { lastPickedHost } from '../runtime/picks.ts';
import { ok, type Result, refuse } from '../runtime/result.ts';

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
  const named = HOSTS.flatMap((host) => host.options).flatMap(({ name }) => {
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

export const environmentAt = (place: Place): Environment => ({ ...place, platform: process.platform, build: BUILD_ID });

export function hostFor(env: Environment, given: string | undefined): Result<Host> {
  const id = given ?? (env.variables.SKILLTOP_HOST || undefined);
  const host = id === undefined ? (hostById(lastPickedHost(env) ?? '') ?? detectHost(env)) : hostById(id);
  const known = HOSTS.map((known) => known.id).join(', ');
  return host ? ok(host) : refuse('usage', `There is no host "${id}". This version knows: ${known}.`);
}
