// The commands that change an agent's settings, and take a change back.

import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { wholeTable } from '../../../components/table.ts';
import type { Result } from '../../../runtime/model/result.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { listed } from '../../../runtime/model/wording.ts';
import type { BudgetSetting, HostInfo } from '../../../runtime/session/data.ts';
import { listHosts, startForHost } from '../../../runtime/session/hosts.ts';
import type { Direction, SettingValues, Switch } from '../../../runtime/session/requests.ts';
import { Session } from '../../../runtime/session/session.ts';
import { fitAdvice, parseSettingValue } from '../../present/budget-notes.ts';
import { settingsWarning } from '../answers.ts';
import { changeAnswer, changeCommand, loadAgents } from '../changes.ts';
import type { Run } from '../command.ts';
import { namedHosts, scan, scanFor } from '../command.ts';

/** Each switch is a command of its name. */
export const switchSkills: Run<{ filter: string; plugin: boolean }> = async (request) => {
  const { name, session, args, options } = request;
  const { filter } = options;
  if (args.length === 0 && filter === undefined) return refuse('usage', 'Name the skills, or give --filter.');
  const switching = { action: name as Switch, layer: options.scope, wholePlugins: options.plugin };
  if (options.host === ALL_HOSTS || request.hosts) {
    await loadAgents(request, filter);
    const change = { kind: 'switch-files', switching, targets: args, filter } as const;
    return changeCommand(request, change, { onlyIfRisky: true, acrossAgents: true });
  }
  const scanned = await scanFor(request, { filter });
  const targets = scanned.ok ? session.findSwitchTargets(switching.action, args, filter) : scanned;
  if (!targets.ok) return targets;
  return changeCommand(request, { kind: 'intent', intent: { ...switching, ...targets.value } }, { onlyIfRisky: true });
};

const SETTING_COLUMNS: Column<BudgetSetting>[] = [
  { title: 'SETTING', cell: ({ key }) => [span(key)] },
  { title: 'VALUE', cell: ({ value }) => [span(String(value ?? 'unset'), 'strong')] },
  { title: 'FROM', cell: ({ layer }) => [span(layer ?? 'default', 'dim')] },
  { title: 'MEANING', cell: ({ meaning }) => [span(meaning, 'dim')] },
];

type BudgetSettings = ReturnType<Session['budgetSettings']>;

function valuesToFit({ fitting }: BudgetSettings): Result<SettingValues> {
  if (fitting && Object.keys(fitting.values).length > 0) return ok(fitting.values);
  return refuse('no_effect', fitting?.shortfall ?? 'The budget cuts nothing, so there is nothing to set.');
}

function typedValues(host: HostInfo, { settings }: BudgetSettings, key: string, typed: string): Result<SettingValues> {
  const setting = settings.find((known) => known.key.toLowerCase() === key.toLowerCase());
  if (!setting)
    return refuse('usage', `${host.label} has ${listed(settings.map((known) => known.key))}, and no "${key}".`);
  const value = parseSettingValue(setting, typed);
  return value.ok ? ok({ [setting.key]: value.value }) : value;
}

export const set: Run<{ fit: boolean }> = async (request) => {
  const {
    session,
    start: { host },
    args: [key, typed],
    options,
  } = request;
  if (!(options.fit ? host.hasBudgetSettings : host.hasSettings))
    return refuse('unsupported', `${host.label} has no budget settings.`);
  if (key !== undefined && (typed === undefined || options.fit))
    return refuse('usage', 'Give a key and its value, or --fit.');
  const { settings: state, catalog } = await scan(request);
  const budget = session.budgetSettings();
  if (key === undefined && !options.fit)
    return ok({
      json: () => ({ host: host.id, settings: budget.settings, toFit: budget.fitting, state }),
      lines: (width) => [
        ...wholeTable(SETTING_COLUMNS, budget.settings),
        ...wrapped(fitAdvice(budget.fitting, catalog, 'skilltop set --fit does that.'), width),
        ...settingsWarning(state, width),
      ],
    });
  const values = key === undefined ? valuesToFit(budget) : typedValues(host, budget, key, typed ?? '');
  if (!values.ok) return values;
  const intent = { action: 'set', values: values.value, layer: options.scope } as const;
  return changeCommand(request, { kind: 'intent', intent }, { onlyIfRisky: true });
};

/** `undo` and `redo`. */
export const revert: Run = async (request) => {
  const { name, start, args, options } = request;
  const which = { direction: name as Direction, id: args[0], inLine: namedHosts(request) };
  const preview = await request.session.preview({ kind: 'revert', ...which });
  if (!preview.ok && options.dryRun) return preview;

  // The effect is told for the agents that the change was made for.
  const owner = preview.ok ? preview.value.host : start.host.id;
  const acrossAgents = !listHosts().some(({ id }) => id === owner);
  if (preview.ok && options.dryRun) return ok(changeAnswer(start.env, preview.value, { acrossAgents }));
  const session = acrossAgents || owner === start.host.id ? request.session : new Session(startForHost(start, owner));
  await (acrossAgents ? loadAgents({ ...request, hosts: undefined }) : session.scan());
  const made = await session.undo(which, { acrossAgents });
  return made.ok ? ok(changeAnswer(start.env, made.value, { acrossAgents })) : made;
};
