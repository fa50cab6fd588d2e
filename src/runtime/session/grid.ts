// Several hosts at once: the list of each one's verdict on each file.

import { explain } from '../catalog/explain.ts';
import { scanDepthFor } from '../catalog/filter.ts';
import { copiesOf } from '../catalog/rows.ts';
import { resolveLinks } from '../disk/files.ts';
import { type Cell, type Grid, type GridRow, gridOf, isDisputed } from '../features/agents/grid.ts';
import {
  countByReaders,
  type Disagreement,
  disagreementOn,
  type Section,
  sectionsOf,
} from '../features/agents/sections.ts';
import { switchesOf } from '../features/agents/switch.ts';
import { hasUsage, parseGridFilter } from '../features/agents/targets.ts';
import { hostsInUse } from '../features/agents/views.ts';
import { groupBy, memoizeWeak } from '../model/collections.ts';
import { isInside } from '../model/environment.ts';
import { needsPowers, needsUsage } from '../model/filter.ts';
import type { JobOptions } from '../model/job.ts';
import { refuse } from '../model/result.ts';
import type { Verdict } from '../model/row.ts';
import { blockingFault, type SettingsState } from '../model/skill.ts';
import type { CatalogTotals, HostInfo, Item, SkillRow, SwitchPosition } from './data.ts';
import { hostInfo, knownHost } from './hosts.ts';
import { type Library, totalsOf, untilCancelled } from './library.ts';
import { applyFilterInPlace, type ListSources, switchPositions } from './lists.ts';
import { plainFields } from './skill-lists.ts';

/** A skill file, whose key is its real path. */
export interface GridFile extends Item {
  isHeading?: false;
  /** The first copy that any host has of it, a valid one if there is one. */
  first: SkillRow;
  /** Another file has the same id. */
  hasNamesake: boolean;
  isDisputed: boolean;
  disagreement?: Disagreement;
  /** One for each host of the summary. */
  cells: readonly GridCell[];
}

export interface GridCell {
  verdict: Verdict;
  ref?: string;
  cost?: number;
  /** The host has a reason of its own, which the verdict alone does not tell. */
  hasOwnCause: boolean;
  /** None where no switch of this host affects the file. */
  switches: readonly SwitchPosition[];
}

/** Stands before the files of a section, and counts those that the filter matches. */
export interface GridHeading extends Section {
  isHeading: true;
  count: number;
}

export type GridItem = GridFile | GridHeading;

export interface GridAgent {
  host: HostInfo;
  catalog: CatalogTotals;
  settings: SettingsState;
  /** Those that occur in its column. */
  verdicts: readonly Verdict[];
}

export interface GridSummary {
  agents: readonly GridAgent[];
  fileCount: number;
  disagreementCount: number;
  /** How many files just these columns' agents see, the largest count first. */
  seenBy: readonly { readers: readonly number[]; count: number }[];
  /** The first file of each section of the list as it is filtered. */
  sectionStarts: readonly { key: string; index: number }[];
}

const gridFor = memoizeWeak(gridOf);

export function currentGrid({ agentViews }: Library): Grid {
  if (!agentViews) throw new Error('The agents have not been scanned.');
  return gridFor(agentViews);
}

/** Scans the hosts that are present and those in `including`, or `only` some, as deeply as the filter needs. Where there is none, the session's own. */
export async function loadGrid(
  library: Library,
  { including = [], only, filter = '' }: { including?: readonly string[]; only?: readonly string[]; filter?: string },
  job: JobOptions,
): Promise<void> {
  const present = only?.map(knownHost) ?? hostsInUse(library.env, ...including.map(knownHost));
  const agents = present.length > 0 ? present : [library.host];
  library.lists.agents = agentsList;
  library.explainFile = explainFile;
  library.setAgents(agents);
  if (library.following) {
    const others = agents.filter((host) => host !== library.host);
    const isThorough = needsUsage(filter) || scanDepthFor(filter) === 'full';
    await untilCancelled(library.following.followOthers(others, isThorough), job);
  } else {
    await library.scan(agents, scanDepthFor(filter), job);
    if (needsUsage(filter)) for (const host of agents) await library.readUsage(host, job);
  }
  if (needsPowers(filter)) for (const host of agents) await library.readPowers(host, job);
}

const summarize = memoizeWeak((grid: Grid): Omit<GridSummary, 'sectionStarts'> => {
  const { views, rows } = grid;
  const verdictsIn = (column: number) =>
    rows.reduce((found, { cells }) => found.add((cells[column] as Cell).verdict), new Set<Verdict>());
  return {
    agents: views.map(({ host, report, inventory }, column) => ({
      host: hostInfo(host),
      catalog: totalsOf({ inventory, report }),
      settings: inventory.state,
      verdicts: [...verdictsIn(column)],
    })),
    fileCount: rows.length,
    disagreementCount: rows.filter(disagreementOn).length,
    seenBy: countByReaders(grid),
  };
});

const repeatedIds = memoizeWeak(({ rows }: Grid) => {
  const [seen, repeated] = [new Set<string>(), new Set<string>()];
  for (const { first } of rows) (seen.has(first.id) ? repeated : seen).add(first.id);
  return repeated;
});

const skillsIn = (cell: Cell) => switchesOf(cell).map(({ skill }) => skill);

function plainCell(cell: Cell): GridCell {
  const [copy] = cell.rows;
  return {
    verdict: cell.verdict,
    ref: copy?.key,
    cost: copy?.decision.cost,
    hasOwnCause: (copy?.decision.cause ?? cell.stray) !== undefined,
    switches: switchPositions(skillsIn(cell)),
  };
}

const plainFile = (grid: Grid, row: GridRow): GridFile => ({
  key: row.key,
  first: plainFields(row.first),
  hasNamesake: repeatedIds(grid).has(row.first.id),
  isDisputed: isDisputed(row),
  disagreement: disagreementOn(row),
  cells: row.cells.map(plainCell),
});

/** The section of each file when a visit to the list began. A file stays there, so that a switch does not move it. */
const placesOf = memoizeWeak((_: Library) => ({
  visit: undefined as number | undefined,
  byFile: new Map<string, Section>(),
}));

function withHeadings(library: Library, grid: Grid, matches: readonly GridRow[], visit: number | undefined) {
  const places = placesOf(library);
  if (visit === undefined || visit !== places.visit) Object.assign(places, { visit, byFile: new Map() });
  for (const [section, rows] of sectionsOf(grid))
    for (const { key } of rows) if (!places.byFile.has(key)) places.byFile.set(key, section);
  const sectionOf = ({ key }: GridRow) => places.byFile.get(key) as Section;
  const groups = Array.from(groupBy(matches, (row) => sectionOf(row).key).values(), (rows) => {
    const heading: GridHeading = { ...sectionOf(rows[0] as GridRow), isHeading: true, count: rows.length };
    return [heading, ...rows];
  });
  return ([] as (GridHeading | GridRow)[]).concat(...groups);
}

/** In sections, or when sorted or for one agent, by id. Its summary is absent until every host has been scanned. */
const agentsList: ListSources['agents'] = (library, query) => {
  const { filter = '' } = query;
  const grid = library.agentViews ? currentGrid(library) : { views: [], rows: [] };
  // Until every host's records are read, a skill that only the last of them uses would pass for unused.
  const awaitsUsage = needsUsage(filter) && !library.agents.every((host) => library.hasReadUsage(host));
  const test = awaitsUsage
    ? refuse('usage_unread', "Reading the agents' records of use")
    : parseGridFilter(filter, hasUsage(grid));
  const hasSections = query.sorting === undefined && grid.views.length > 1;
  const ordered = hasSections ? ([] as GridRow[]).concat(...sectionsOf(grid).values()) : grid.rows;
  const matches = applyFilterInPlace(library, query, ordered, filter.trim() === '' ? undefined : test);
  const items = hasSections ? withHeadings(library, grid, matches.items, query.visit) : matches.items;
  const sectionStarts: { key: string; index: number }[] = [];
  items.forEach((item, at) => {
    if ('isHeading' in item) sectionStarts.push({ key: (items[at + 1] as GridRow).key, index: at + 1 });
  });
  return {
    ...matches,
    items,
    summary: library.agentViews && { ...summarize(grid), sectionStarts },
    toPlain: (item: GridRow | GridHeading) => ('isHeading' in item ? item : plainFile(grid, item)),
    marking: {
      all: grid.rows,
      skillsOf: ({ first, cells }: GridRow) => (first.skill.valid ? cells.map(skillsIn) : undefined),
    },
  };
};

/** Why a host has its verdict on a file, and what would change it. */
export interface CellReason {
  cause: string;
  remedy?: string;
}

function explainCell({ first, key }: GridRow, { view, verdict, rows: [row], stray }: Cell): CellReason {
  const fault = verdict === 'unknown' && blockingFault(view.inventory);
  if (fault) return { cause: fault.message, remedy: fault.remedy };
  if (row) {
    const { cause, remedy } = explain(view, row, true);
    return { cause, remedy };
  }
  const problem = stray ?? view.inventory.diagnostics.find((root) => isInside(resolveLinks(root.path), key));
  if (problem) return { cause: problem.message, remedy: problem.remedy };
  const own = copiesOf(view, first.id).find(({ skill }) => !skill.bodiless);
  return {
    cause: `It does not look where this file is.${own ? ` It has another file of that name, ${own.key}.` : ''}`,
  };
}

export const filesByKey = memoizeWeak(({ rows }: Grid) => new Map(rows.map((row) => [row.key, row])));

function explainFile(library: Library, key: string, column?: number): CellReason[] {
  const row = library.agentViews && filesByKey(currentGrid(library)).get(key);
  if (!row) return [];
  return (column === undefined ? row.cells : row.cells.slice(column, column + 1)).map((cell) => explainCell(row, cell));
}
