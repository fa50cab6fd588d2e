import type { Setting } from '../../runtime/catalog/view.ts';
import { followsModel, isUnknownModel } from '../../runtime/catalog/windows.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import { rememberedContext, type WindowPick } from '../../runtime/picks.ts';
import { ok, type Result, refuse } from '../../runtime/result.ts';
import { environmentAt, hostFor, placeFrom } from '../place.ts';
import { printProblem } from './output.ts';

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

/** Works out which agent, where and with what window, from the options and the process. */
export async function startFrom(options: GlobalOptions): Promise<Result<Setting>> {
  const demo = options.demo ? await import('../demo.ts') : undefined;
  const place = demo ? ok(demo.createDemo()) : placeFrom({ project: options.project, hostOptions: options });
  if (!place.ok) return place;
  const env = environmentAt(place.value);

  const found = hostFor(env, options.host);
  if (!found.ok) return found;
  const host = found.value;

  const window = await windowFrom(host, options);
  if (!window.ok) return window;
  const { tools, capabilities } = options;
  const offered = tools || capabilities ? { tools: tools ?? [], capabilities: capabilities ?? [] } : demo?.DEMO_OFFERS;
  const context = window.value ? { ...window.value, offered } : rememberedContext(env, host.id, offered);
  return ok({ host, env, context });
}

async function windowFrom(
  host: Host,
  { contextWindow, model }: GlobalOptions,
): Promise<Result<WindowPick | undefined>> {
  if (contextWindow === undefined && model === undefined) return ok(undefined);
  if (model !== undefined && isUnknownModel(host, model))
    printProblem(`${await describeUnknown(model, host.models ?? [])} ${host.label}'s rules for other models apply.`);
  // A host with a table of its own has rules for any id.
  if (model === undefined || contextWindow !== undefined || followsModel(host)) return ok({ contextWindow, model });
  const spelled = model.trim().toLowerCase().replace(/^.*\//, '').replaceAll(' ', '-');
  const own = host.models?.find(({ id }) => id.toLowerCase() === spelled);
  if (own) return ok({ contextWindow: own.contextWindow, model: own.id });
  const { findModel, listModels } = await import('../../runtime/catalog/models.ts');
  const found = findModel(model);
  if (found) return ok({ contextWindow: found.contextWindow, model: found.name });
  const unknown = await describeUnknown(model, host.models ?? listModels());
  return refuse('usage', `${unknown} Or give its window with --context-window.`);
}

const describeUnknown = async (id: string, models: NonNullable<Host['models']>) =>
  (await import('../../runtime/model/nearest.ts')).describeUnknownModel(id, models);
