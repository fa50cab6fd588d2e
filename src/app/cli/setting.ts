import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { SelectionContext } from '../../runtime/catalog/report.ts';
import type { Setting } from '../../runtime/catalog/view.ts';
import type { Environment } from '../../runtime/environment.ts';
import { detectHost, HOSTS, hostById } from '../../runtime/hosts/index.ts';
import { lastPickedWindow, type WindowPick } from '../../runtime/picks.ts';
import { ok, type Result, refuse } from '../../runtime/result.ts';
import type { Place } from '../demo.ts';

/** Set by the build, from a digest of all that went into it. */
declare const BUILD_ID: string;

export interface GlobalOptions {
  host?: string;
  project?: string;
  model?: string;
  contextWindow?: number;
  tools?: string[];
  capabilities?: string[];
  demo?: boolean;
  json?: boolean;
  /** The hosts' own options. */
  [name: string]: unknown;
}

export interface Start extends Setting {
  model?: string;
  demo: boolean;
}

/** Works out which agent, where and with what window, from the options and the process. */
export async function startFrom(options: GlobalOptions): Promise<Result<Start>> {
  const demo = options.demo ? await import('../demo.ts') : undefined;
  const place = demo ? ok(demo.createDemo()) : placeFrom(options);
  if (!place.ok) return place;
  const env: Environment = { ...place.value, platform: process.platform, build: BUILD_ID };

  const hostId = options.host ?? (env.variables.SKILLTOP_HOST || undefined);
  const host = hostId === undefined ? detectHost(env) : hostById(hostId);
  if (!host)
    return refuse(
      'usage',
      `There is no host "${hostId}". This version knows: ${HOSTS.map(({ id }) => id).join(', ')}.`,
    );

  const window = await windowFrom(options);
  if (!window.ok) return window;
  const { contextWindow, model } = window.value ?? lastPickedWindow(env, host.id);
  const { tools, capabilities } = options;
  const context: SelectionContext = {
    contextWindow: contextWindow ?? demo?.DEMO_CONTEXT.contextWindow,
    offered:
      tools || capabilities ? { tools: tools ?? [], capabilities: capabilities ?? [] } : demo?.DEMO_CONTEXT.offered,
  };
  return ok({ host, env, context, model, demo: demo !== undefined });
}

function placeFrom(options: GlobalOptions): Result<Place> {
  const home = path.resolve(os.homedir());
  const project = path.resolve(options.project ?? '.');
  if (!fs.existsSync(project) || !fs.statSync(project).isDirectory())
    return refuse('no_project', `The project ${project} is not a folder.`);
  // There the project's roots would be the user's own, and a write would land on the wrong ref.
  const startedAtHome =
    options.project === undefined && fs.existsSync(home) && fs.realpathSync(home) === fs.realpathSync(project);
  const named = HOSTS.flatMap((host) => host.options).flatMap(({ name }) => {
    const value = options[name];
    return typeof value === 'string' ? [[name, path.resolve(value)]] : [];
  });
  return ok({
    home,
    project: startedAtHome ? undefined : project,
    variables: { ...process.env },
    options: Object.fromEntries(named),
  });
}

async function windowFrom({ contextWindow, model }: GlobalOptions): Promise<Result<WindowPick | undefined>> {
  if (contextWindow !== undefined) return ok({ contextWindow, model });
  if (model === undefined) return ok(undefined);
  const { findModel, listModels } = await import('../../runtime/catalog/models.ts');
  const found = findModel(model);
  if (found) return ok({ contextWindow: found.contextWindow, model: found.name });
  const { didYouMean, nearest } = await import('../../runtime/catalog/nearest.ts');
  const close = nearest(model, listModels(), ({ id, name }) => [id, name]).map(({ id }) => id);
  return refuse('usage', `The window of "${model}" is not known; give it with --context-window.${didYouMean(close)}`);
}
