import type { SelectionContext } from '../../runtime/catalog/report.ts';
import type { Setting } from '../../runtime/catalog/view.ts';
import { lastPickedWindow, type WindowPick } from '../../runtime/picks.ts';
import { ok, type Result, refuse } from '../../runtime/result.ts';
import { environmentAt, hostFor, placeFrom } from '../place.ts';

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
  const place = demo ? ok(demo.createDemo()) : placeFrom({ project: options.project, hostOptions: options });
  if (!place.ok) return place;
  const env = environmentAt(place.value);

  const found = hostFor(env, options.host);
  if (!found.ok) return found;
  const host = found.value;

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
