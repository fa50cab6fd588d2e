import { STATUS_WORDS, type Status } from '../../runtime/model/row.ts';
import type { Command } from './command.ts';
import type { HelpSection } from './state.ts';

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
