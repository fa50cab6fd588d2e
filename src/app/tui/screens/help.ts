// The help: every key, the terms of a filter, and what each verdict means.

import { LIST_MARGINS } from '../../../components/List.tsx';
import type { Line } from '../../../components/line.ts';
import { fit, span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import type { Verdict } from '../../../runtime/model/row.ts';
import type { Item } from '../../../runtime/session/data.ts';
import { FILTER } from '../actions/common.ts';
import { hasReviews } from '../actions/switches.ts';
import type { App } from '../app.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen } from '../screen.ts';

interface HelpSection {
  title: string;
  entries: readonly { term: string; meaning: string }[];
}

/** A term and its meaning, and for one that only some users meet, who those are. */
type Entry = readonly [term: string, meaning: string, belongs?: (app: App) => boolean];

const hasAgents = ({ panes }: App) => panes.agents.belongs();
const hasPins = ({ host }: App) => host.abilities.pins === true;

/** For a verdict that only some agents give. */
const occurs = (verdict: Verdict) => (app: App) => app.overview?.tally[verdict] !== undefined;

const VERDICT_ENTRIES: readonly Entry[] = [
  ['whole', 'The model gets its name and all of its description'],
  ['cut', 'Either of the next two'],
  ['shortened', 'The model gets part of its description'],
  ['name only', 'The model gets its name, and no description'],
  ['dropped', 'Enabled, but the catalog has no room for it at all'],
  ['broken', 'Any of the next five'],
  ['invalid', 'The agent refuses its frontmatter'],
  ['misread', 'The agent reads something other than its author wrote'],
  ['unseen', 'Looks like a skill, but the agent passes over it'],
  ['blocked', 'A root that is a link or a file, or leads outside'],
  ['unreadable', 'A root that cannot be read'],
  ['disabled', 'Switched off'],
  ['manual', 'Only you may invoke it, so the model is not told'],
  ['shadowed', 'The agent prefers another copy with the same name'],
  ['dormant', 'Waits for a file that matches its paths', occurs('dormant')],
  ['incompatible', 'Requires a tool or capability that is not offered', occurs('host_incompatible')],
  ['~', 'An estimate: the agent counts characters, not tokens', ({ overview }) => overview?.catalog.unit !== 'tokens'],
  ['★', 'Pinned', hasPins],
  ['?', 'Needs review', hasReviews],
  ['!', 'Has a power that acts by itself, such as a hook'],
  ['$', 'Has only powers that act on request, such as scripts'],
  ['●', 'Marked'],
];

const FILTER_ENTRIES: readonly Entry[] = [
  ['pdf !form', 'Words in the ref, name or description; ! negates any term'],
  ['pdf or docx', 'Either term; so is pdf|docx'],
  ['db-*', 'A glob of names or refs'],
  ['broken', 'A word also matches the rows whose verdict it is'],
  ['This project', "A group's name gives its rows"],
  ['is:broken', 'By verdict alone; the start of one is enough'],
  ['status:budget', 'By verdict, or by the status that JSON gives'],
  ['scope:user', 'By scope: the first part of the ref'],
  ['from:acme/skills', 'By any part of the origin; from: alone means any origin'],
  ['source:agents', 'By source: the middle part of the ref'],
  ['plugin:docs', 'By plugin', ({ host }) => host.abilities.plugins === true],
  ['is:enabled', 'Also is:flagged, for a skill with any finding'],
  ['is:powered', 'Can make the agent run, allow or send something'],
  ['power:hook', 'By kind: also command, grant, server, script and others'],
  ['is:pinned', 'Pinned skills', hasPins],
  ['is:review', 'Skills that need review', hasReviews],
  ['is:changed', 'Changed since you accepted it; also is:new'],
  ['is:duplicate', 'Equal to another copy, and needed by no agent or project'],
  ['is:unused', "By the agent's own records; also is:used", ({ host }) => host.hasUsageRecords],
  ['is:disagreement', 'Agents: broken, off or dropped for only some', hasAgents],
  ['only:claude', 'Agents: just these see it; also only:claude,codex', hasAgents],
  ['is:disputed', 'Agents: the verdicts differ in any way', hasAgents],
  ['is:split', 'Agents: they differ among those that see it', hasAgents],
  ['codex:disabled', "Agents: by one agent's verdict", hasAgents],
  ['kind:load', 'Receipts: also change, failure, search, catalog'],
  ['skill:pdf', 'Receipts: about this ref, id or name'],
  ['from:server', 'Receipts: also journal, run, agent'],
];

/** Without a reader, as for the docs, nothing is left out. */
export function helpSections(
  groups: Record<string, readonly Command[]>,
  reader?: { app: App; hasKey(command: Command): boolean },
): HelpSection[] {
  const keySections = Object.entries(groups).map(([title, commands]) => ({
    title,
    entries: commands
      .filter((command) => !reader || reader.hasKey(command))
      .map(({ keys, label }) => ({ term: keys.join(' ') || 'through :', meaning: label })),
  }));
  const termSections = Object.entries({ Verdicts: VERDICT_ENTRIES, Filter: FILTER_ENTRIES }).map(
    ([title, entries]) => ({
      title,
      entries: entries
        .filter(([, , belongs]) => !reader || belongs?.(reader.app) !== false)
        .map(([term, meaning]) => ({ term, meaning })),
    }),
  );
  return [...keySections, ...termSections];
}

interface HelpItem extends Item {
  term: string;
  meaning: string;
  /** On a wide screen, a line across all columns. */
  line?: Line;
}

const LEAST_COLUMN_WIDTH = 64;
const TERM_WIDTH = 17;

/** Runs the items down one column after the other. */
function inColumns(items: readonly HelpItem[], count: number, width: number): HelpItem[] {
  const room = Math.floor(width / count);
  const lines = items.flatMap(({ isHeading, term, meaning }): Line[] =>
    isHeading
      ? [[span(term, 'strong')]]
      : [...wrapped([{ lead: span(` ${term}`.padEnd(TERM_WIDTH), 'accent'), text: meaning }], room - 1)],
  );
  const height = Math.ceil(lines.length / count);
  return Array.from({ length: height }, (_, row) => {
    const cells = Array.from({ length: count }, (_, column) => fit(lines[column * height + row] ?? [], room));
    return { key: String(row), term: '', meaning: '', line: cells.flat() };
  });
}

export class HelpScreen extends Screen<HelpItem> {
  readonly title = 'Help';
  readonly keys = [FILTER];
  override readonly unboundHint = 'does nothing in the help. / searches it, and esc closes it.';
  readonly #sections: readonly HelpSection[];

  constructor(app: App, sections: readonly HelpSection[]) {
    super(app);
    this.#sections = sections;
  }

  protected loadPage() {
    const items = this.#sections.flatMap(({ title, entries }): HelpItem[] => {
      const matching = entries.filter(({ term, meaning }) => matchesWords(this.filter, `${title} ${term} ${meaning}`));
      const heading = { key: title, isHeading: true, term: title, meaning: '' };
      return matching.length > 0 ? [heading, ...matching.map((entry) => ({ ...entry, key: entry.meaning }))] : [];
    });
    const width = this.app.size.columns - LIST_MARGINS;
    const count = Math.floor(width / LEAST_COLUMN_WIDTH);
    return wholePage(count > 1 && this.filter === '' ? inColumns(items, count, width) : items);
  }

  override refresh() {
    // Another width gives other rows.
    this.edition = this.app.size.columns;
    return super.refresh();
  }

  columns(): Column<HelpItem>[] {
    return [
      { title: 'HELP', width: 18, cell: ({ term }) => [span(` ${term}`, 'accent')] },
      { title: '', cell: ({ meaning }) => [span(meaning)] },
    ];
  }

  override wholeLine({ isHeading, term, line }: HelpItem): Line | undefined {
    return isHeading ? [span(term, 'strong')] : line;
  }
}
