// The help: every key, the terms of a filter, and what each status means.

import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import type { Column } from '../../../components/table.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import type { Status } from '../../../runtime/model/row.ts';
import { STATUS_WORDS } from '../../../runtime/model/row.ts';
import type { Item } from '../../../runtime/session/data.ts';
import { FILTER } from '../actions/common.ts';
import type { App } from '../app.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen } from '../screen.ts';

interface HelpSection {
  title: string;
  entries: readonly { term: string; meaning: string }[];
}

const STATUS_MEANINGS: Record<Status, string> = {
  advertised: 'In the catalog that the model gets',
  budget: 'Enabled, but the catalog has no room for it',
  dormant: 'Waits for a file that matches its paths',
  manual: 'Only you may invoke it, so the model is not told',
  host_incompatible: 'Requires a tool or capability that is not offered',
  disabled: 'Switched off',
  shadowed: 'An earlier root has a copy with the same id',
  invalid: 'The agent refuses its frontmatter',
  unseen: 'Looks like a skill, but the agent passes over it',
  blocked_path: 'A root that is a link or a file, or leads outside',
  read_failed: 'A root that cannot be read',
};

const entriesOf = (meanings: Record<string, string>) =>
  Object.entries(meanings).map(([term, meaning]) => ({ term, meaning }));

export const helpSections = (groups: Record<string, readonly Command[]>): HelpSection[] => [
  ...Object.entries(groups).map(([title, commands]) => ({
    title,
    entries: commands.map(({ keys, label }) => ({ term: keys.join(' '), meaning: label })),
  })),
  {
    title: 'Filter',
    entries: entriesOf({
      'pdf !form': 'Words in the ref, name or description; ! negates any term',
      'status:budget': 'By status; the start of one is enough',
      'scope:user': 'By scope: project, workspace or user',
      'source:agents': 'By source: the middle part of the ref',
      'is:pinned': 'Also is:enabled, is:disabled, is:cut, is:review, is:flagged',
      'is:duplicate': 'Equal to another copy, and needed by no agent or project',
      'is:unused': "By the agent's own records; also is:used",
      'is:disputed': 'Agents: the verdicts differ',
      'is:split': 'Agents: they differ among those that see it',
      'codex:disabled': "Agents: by one agent's verdict",
      'kind:load': 'Receipts: also change, failure, search, catalog',
      'skill:pdf': 'Receipts: about this ref, id or name',
      'from:server': 'Receipts: also journal, run, agent',
    }),
  },
  {
    title: 'Status',
    entries: [
      ...Object.entries(STATUS_MEANINGS).map(([status, meaning]) => ({
        term: STATUS_WORDS[status as Status],
        meaning,
      })),
      ...entriesOf({
        shortened: 'Advertised with part of its description',
        'name only': 'Advertised with no description',
        '★': 'Pinned',
        '?': 'Needs review',
        '●': 'Marked',
      }),
    ],
  },
];

interface HelpItem extends Item {
  term: string;
  meaning: string;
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
    return wholePage(items);
  }

  columns(): Column<HelpItem>[] {
    return [
      { title: 'HELP', width: 18, cell: ({ term }) => [span(` ${term}`, 'accent')] },
      { title: '', cell: ({ meaning }) => [span(meaning)] },
    ];
  }

  override wholeLine({ isHeading, term }: HelpItem): Line | undefined {
    return isHeading ? [span(term, 'strong')] : undefined;
  }
}
