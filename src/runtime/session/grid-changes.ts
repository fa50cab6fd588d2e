// The changes that reach across the grid of agents: a switch for several of them, and sharing skills with them.

import path from 'node:path';
import { skillRows } from '../catalog/rows.ts';
import { splitTargets, withMatches } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import { viewAfter } from '../catalog/what-if.ts';
import type { Cell, Grid, GridRow } from '../features/agents/grid.ts';
import { chooseEntries, entriesIn, planShares, type Shares, viewWithShares } from '../features/agents/share.ts';
import { intentsFor, layerFor, planEverywhere, type Switching, switchesOf } from '../features/agents/switch.ts';
import { fileNamed, filesNamed, hasUsage, parseGridFilter } from '../features/agents/targets.ts';
import { applyPlan } from '../hosts/apply.ts';
import type { JobOptions } from '../model/job.ts';
import { ok, type Result } from '../model/result.ts';
import { ALL_HOSTS, tallyOf, VERDICT_WORDS, VERDICTS } from '../model/row.ts';
import { counted, formatNumber, listed } from '../model/wording.ts';
import { currentGrid, filesByKey } from './grid.ts';
import type { Library } from './library.ts';
import { ownerOfChange, type PreparedChange, prepareIntent } from './plans.ts';

/** Files are named by their keys in the list, or as on the command line by targets and a filter. */
export interface SwitchFilesRequest {
  kind: 'switch-files';
  switching: Switching;
  keys?: readonly string[];
  targets?: readonly string[];
  filter?: string;
  /** By default, every host. */
  host?: string;
}

function findFiles(grid: Grid, { keys = [], targets = [], filter }: SwitchFilesRequest): Result<GridRow[]> {
  const files = keys.flatMap((key) => filesByKey(grid).get(key) ?? []);
  for (const target of targets) {
    const named = filesNamed(grid, target);
    if (!named.ok) return named;
    files.push(...named.value);
  }
  return withMatches(files, filter, {
    noun: 'valid skill',
    parse: (text) => parseGridFilter(text, hasUsage(grid)),
    list: () => grid.rows.filter(({ first }) => first.skill.valid),
  });
}

const columnOf = ({ views }: Grid, hostId: string) => views.findIndex(({ host }) => host.id === hostId);

export async function prepareSwitch(library: Library, request: SwitchFilesRequest): Promise<Result<PreparedChange>> {
  const { switching } = request;
  const grid = currentGrid(library);
  const split = splitTargets(grid.views, request.targets ?? [], switching.action);
  if (!split.ok) return split;
  const files = findFiles(grid, { ...request, targets: split.value.skills });
  if (!files.ok) return files;
  if (request.host !== undefined) {
    const column = columnOf(grid, request.host);
    const view = grid.views[column] as LibraryView;
    const refs = files.value.flatMap(({ cells }) => switchesOf(cells[column] as Cell)).map(({ key }) => key);
    return ok(prepareIntent(library, view, { ...switching, refs, layer: layerFor(view, switching.layer) }));
  }

  const covered = { views: grid.views, files: files.value, plugins: split.value.plugins };
  const intents = new Map(intentsFor(covered, switching).map(({ view, intent }) => [view.host, intent]));
  const plan = () => planEverywhere(covered, switching);
  return ok({
    attempt: (dryRun) => applyPlan({ host: ALL_HOSTS, across: true }, library.env, plan, dryRun),
    simulate(view) {
      const intent = intents.get(view.host);
      return intent && viewAfter(view, intent);
    },
    replaces: library.agents.flatMap((host) => host.settingsFiles(library.env)),
  });
}

export interface ShareRequest {
  kind: 'share';
  /** Each is a file's key in the list, or a target as on the command line. All of them must be shareable. */
  targets?: readonly string[];
  /** The keys of marked files. Like those that the filter matches, they are skipped where they cannot be shared. */
  keys?: readonly string[];
  filter?: string;
  /** The hosts that should see them. By default, all those of the grid. */
  to?: readonly string[];
  scope?: string;
  copy?: boolean;
}

/** How many of the new skills reach the model whole, where not all do. */
function describeArrivals(after: LibraryView, shares: Shares): string[] {
  const folders = new Set(entriesIn(after, shares).map((entry) => entry.path));
  const rows = skillRows(after).filter((row) => folders.has(path.dirname(row.path)));
  const tally = tallyOf(rows);
  if (folders.size < 2 || rows.length === (tally.whole ?? 0)) return [];
  const counts = VERDICTS.flatMap((verdict) =>
    tally[verdict] ? `${formatNumber(tally[verdict])} ${VERDICT_WORDS[verdict]}` : [],
  );
  return [`${after.host.label} gets ${counted(rows.length, 'new skill')}: ${listed(counts, counts.length)}.`];
}

export async function prepareShare(
  library: Library,
  { targets = [], keys = [], filter, to, scope, copy }: ShareRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  const grid = currentGrid(library);
  const receivers = grid.views.filter(({ host }) => to?.includes(host.id) ?? true);
  const named: GridRow[] = [];
  for (const target of targets) {
    const exact = filesByKey(grid).get(target);
    const file = exact ? ok(exact) : fileNamed(grid, target, library.host, receivers);
    if (!file.ok) return file;
    named.push(file.value);
  }
  const marked = keys.flatMap((key) => filesByKey(grid).get(key) ?? []);
  const matched = withMatches(marked, filter, {
    noun: 'skill file',
    parse: (text) => parseGridFilter(text, hasUsage(grid)),
    list: () => grid.rows,
  });
  if (!matched.ok) return matched;
  const chosen = await chooseEntries({ named, matched: matched.value, receivers, scope, copy }, job);
  if (!chosen.ok) return chosen;

  const shares = chosen.value;
  const origin = { ...ownerOfChange(receivers), across: true };
  const foretold = new Map<string, LibraryView | undefined>();
  return ok({
    async attempt(dryRun) {
      const outcome = await applyPlan(origin, library.env, () => planShares(grid.views, shares), dryRun);
      for (const view of dryRun && outcome.ok ? grid.views : [])
        foretold.set(view.host.id, await viewWithShares(view, shares));
      return outcome;
    },
    simulate: ({ host }) => foretold.get(host.id),
    notesOn: (after) => (receivers.some(({ host }) => host === after.host) ? describeArrivals(after, shares) : []),
    extras: () => ({ skipped: shares.skipped }),
  });
}
