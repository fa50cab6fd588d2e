// Which host a session is for, and under which window.

import type { Model } from '../catalog/models.ts';
import { lastPickedHost, rememberedContext, type WindowPick } from '../catalog/picks.ts';
import type { Setting } from '../catalog/view.ts';
import { followsModel, isUnknownModel } from '../catalog/windows.ts';
import { settingFor } from '../features/agents/views.ts';
import { HOST_NAMES, HOSTS, hostById, loadAllHosts } from '../hosts/index.ts';
import { detectHost, isPresent } from '../hosts/presence.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { Environment } from '../model/environment.ts';
import type { Host, HostOutline } from '../model/host.ts';
import type { SelectionContext } from '../model/report.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import type { HostInfo, Start } from './data.ts';

export { wantsMouse } from '../catalog/picks.ts';
export type { Model, WindowPick };

export const hostInfo = memoizeWeak(
  (host: Host): HostInfo => ({
    id: host.id,
    label: host.label,
    shortName: host.shortName,
    abilities: host.abilities,
    layers: host.layers,
    keepsSwitchesInProject: host.keepsSwitchesInProject,
    checkedAgainst: host.checkedAgainst,
    defaultWindow: host.defaultWindow,
    ignoresWindow: host.ignoresWindow,
    estimated: host.estimated,
    sendsSummaries: host.sendsSummaries,
    wording: host.wording,
    hasSettings: host.budgetSettings !== undefined,
    hasBudgetSettings: host.budgetSettings?.toFit !== undefined,
    followsModel: followsModel(host),
    hasUsageRecords: host.uses !== undefined,
    hasRunTrace: host.runTrace !== undefined,
    hasManagedSources: host.managed !== undefined,
    pluginNoun: host.plugins?.noun,
  }),
);

export const listHosts = (): readonly HostOutline[] => HOSTS;

export { HOST_NAMES };

/** For an id that came from `listHosts` or `chooseHost`. */
export function knownHost(id: string): Host {
  const host = hostById(id);
  if (!host) throw new Error(`There is no host "${id}".`);
  return host;
}

/** The host that is named, else the one in `SKILLTOP_HOST`, the one last picked in the app, or one that is present. */
export function chooseHost(env: Environment, named: string | undefined): Result<HostInfo> {
  const id = named ?? (env.variables.SKILLTOP_HOST || undefined);
  const host = id === undefined ? (hostById(lastPickedHost(env) ?? '') ?? detectHost(env)) : hostById(id);
  return host
    ? ok(hostInfo(host))
    : refuse('usage', `There is no agent "${id}". This version knows: ${HOST_NAMES.join(', ')}.`);
}

/** Works out how a session starts from what the user gave. Without a window or a model, the saved window holds. */
export async function resolveStart(
  env: Environment,
  { host: named, offered, ...pick }: SelectionContext & { host?: string },
): Promise<Result<{ start: Start; warning?: string }>> {
  const chosen = chooseHost(env, named);
  if (!chosen.ok) return chosen;
  const host = knownHost(chosen.value.id);
  const startWith = (context: SelectionContext) => ({ host: chosen.value, env, context });
  const { model, contextWindow } = pick;
  if (contextWindow === undefined && model === undefined)
    return ok({ start: startWith(rememberedContext(env, host.id, offered)) });

  const window = await findWindow(host, pick);
  if (!window.ok) return window;
  const warning =
    model !== undefined && isUnknownModel(host, model)
      ? `${await describeUnknown(model, host.models ?? [])} ${host.label}'s rules for other models apply.`
      : undefined;
  return ok({ start: startWith({ ...window.value, offered }), warning });
}

async function findWindow(host: Host, { contextWindow, model }: WindowPick): Promise<Result<WindowPick>> {
  // A host that follows a model has rules for any id.
  if (model === undefined || contextWindow !== undefined || followsModel(host)) return ok({ contextWindow, model });
  const spelled = model.trim().toLowerCase().replace(/^.*\//, '').replaceAll(' ', '-');
  const own = host.models?.find(({ id }) => id.toLowerCase() === spelled);
  if (own) return ok({ contextWindow: own.contextWindow, model: own.id });
  const { findModel, listModels } = await import('../catalog/models.ts');
  const found = findModel(model);
  if (found) return ok({ contextWindow: found.contextWindow, model: found.name });
  return refuse('unknown_model', await describeUnknown(model, host.models ?? listModels()));
}

const describeUnknown = async (id: string, models: NonNullable<Host['models']>) =>
  (await import('../model/nearest.ts')).describeUnknownModel(id, models);

/** The same place for any host. Its saved window is read afresh, since the app may have changed it. */
export function readSetting(start: Start, host: Host): Setting {
  const { env, given = { hostId: start.host.id, context: start.context } } = start;
  const { context } = settingFor(host, { host: knownHost(given.hostId), env, context: given.context });
  return { host, env, context: context.remembered ? rememberedContext(env, host.id, context.offered) : context };
}

/** How to start a session for another host in the same place. */
export function startForHost(start: Start, id: string): Start {
  const { host, env, context } = readSetting(start, knownHost(id));
  return {
    host: hostInfo(host),
    env,
    context,
    given: start.given ?? { hostId: start.host.id, context: start.context },
  };
}

export const hasOtherAgents = (own: Host, env: Environment) =>
  HOSTS.some((host) => host.id !== own.id && isPresent(host, env));

export interface HostChoice {
  start: Start;
  isPresent: boolean;
  roots: readonly string[];
}

export const findHostChoices = (start: Start): HostChoice[] =>
  loadAllHosts().map((host) => ({
    start: startForHost(start, host.id),
    isPresent: isPresent(host, start.env),
    roots: host.roots(start.env).map(({ path }) => path),
  }));

/** The host's own table of models, else the general one. */
export const loadModels = async (host: Host): Promise<Model[]> =>
  host.models?.map(({ id, contextWindow }) => ({ id, contextWindow, name: id, maker: host.label })) ??
  (await import('../catalog/models.ts')).listModels();

export const whyUsageIsUnknown = ({ label, hasUsageRecords }: HostInfo) =>
  `Usage is unknown: ${hasUsageRecords ? `skilltop finds no records of ${label} that it can read` : `${label} keeps no record of it`}.`;
