// Works out which agent, where and with what window, from the options and the process.
import type { Result } from '../../runtime/model/result.ts';
import { ok } from '../../runtime/model/result.ts';
import type { Start } from '../../runtime/session/data.ts';
import { resolveStart } from '../../runtime/session/hosts.ts';
import { environmentAt, placeFrom } from '../process.ts';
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

export async function startFrom(options: GlobalOptions): Promise<Result<Start>> {
  const demo = options.demo ? await import('../demo.ts') : undefined;
  const place = demo ? ok(demo.createDemo()) : placeFrom({ project: options.project, hostOptions: options });
  if (!place.ok) return place;
  const { host, model, contextWindow, tools, capabilities } = options;
  const offered = tools || capabilities ? { tools: tools ?? [], capabilities: capabilities ?? [] } : demo?.DEMO_OFFERS;
  const resolved = await resolveStart(environmentAt(place.value), { host, model, contextWindow, offered });
  if (!resolved.ok) return resolved;
  if (resolved.value.warning) printProblem(resolved.value.warning);
  await demo?.ageDemo(resolved.value.start);
  return ok(resolved.value.start);
}
