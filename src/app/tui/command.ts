import { STATUS_WORDS, type Status } from '../../runtime/catalog/rows.ts';
import { type AppState, type HelpSection, type ListId, openListId, PANE_IDS } from './state.ts';
import type { Store } from './store.ts';

/** What has the keyboard. */
export type Scope = ListId | 'filter' | 'trial text' | 'confirm';

export interface Command {
  keys: readonly string[];
  label: string;
  scopes: readonly Scope[];
  /** Its word in the footer, if it is worth one now. */
  hint?(state: AppState): string | undefined;
  /** Keeps its place in the footer however narrow the screen. */
  lasting?: boolean;
  /** Why it does not apply now. */
  unavailable?(state: AppState): string | undefined;
  run(store: Store): void | Promise<void>;
}

/** Runs an action that is only a function of the state. */
export const pure = (action: (state: AppState) => AppState) => (store: Store) => store.update(action);

export const SKILL_PANES: readonly Scope[] = ['inventory', 'budget', 'review'];
export const PANE_SCOPES: readonly Scope[] = PANE_IDS;
export const BROWSING: readonly Scope[] = [...PANE_IDS, 'help', 'hosts', 'trial', 'doctor', 'copies'];
export const TYPING: readonly Scope[] = ['filter', 'models', 'tuning', 'new', 'install', 'trial text'];
export const EVERYWHERE: readonly Scope[] = [...BROWSING, ...TYPING, 'confirm'];

export function scopeOf(state: AppState): Scope {
  if (state.confirmation) return 'confirm';
  if (state.typing && state.overlay === 'trial') return 'trial text';
  return state.typing && !TYPING.includes(openListId(state)) ? 'filter' : openListId(state);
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
      'is:unused': "By the agent's own records; also is:used",
      'is:disputed': 'Agents: the verdicts differ',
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
