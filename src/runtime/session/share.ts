// A request to share skills: which files and agents it means, and what each of those agents gains and loses by it.

import path from 'node:path';
import { skillRows } from '../catalog/rows.ts';
import { withMatches } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { GridRow } from '../features/agents/grid.ts';
import { chooseEntries, entriesIn, planShares, type Shares, viewWithShares } from '../features/agents/share.ts';
import { fileNamed, hasUsage, parseGridFilter } from '../features/agents/targets.ts';
import { applyPlan } from '../hosts/apply.ts';
import type { JobOptions } from '../model/job.ts';
import { ok, type Result } from '../model/result.ts';
import { ALL_HOSTS, tallyOf, VERDICT_WORDS, VERDICTS } from '../model/row.ts';
import { counted, formatNumber, listed } from '../model/wording.ts';
import { currentGrid, filesByKey } from './grid.ts';
import type { Library } from './library.ts';
import type { PreparedChange } from './plans.ts';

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
  const origin = { host: receivers.length === 1 ? (receivers[0] as LibraryView).host.id : ALL_HOSTS, across: true };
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
