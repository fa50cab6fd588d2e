import { span } from '../../../components/line.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import type { Item } from '../cursor.ts';
import type { HelpSection } from '../state.ts';
import type { Pane } from './pane.ts';

interface HelpItem extends Item {
  term: string;
  meaning: string;
}

const shownEntries = rememberLast((sections: readonly HelpSection[], query: string): HelpItem[] =>
  sections.flatMap(({ title, entries }) => {
    const matching = entries.filter(({ term, meaning }) => matchesWords(query, `${title} ${term} ${meaning}`));
    const heading = { key: title, inert: true, term: title, meaning: '' };
    return matching.length > 0 ? [heading, ...matching.map((entry) => ({ ...entry, key: entry.meaning }))] : [];
  }),
);

export const helpPane: Pane<HelpItem> = {
  title: 'Help',
  items: ({ help, lists }) => shownEntries(help, lists.help.filter),
  columns: () => [
    { title: 'HELP', width: 18, cell: ({ term }) => [span(` ${term}`, 'accent')] },
    { title: '', cell: ({ meaning }) => [span(meaning)] },
  ],
  wholeLine: ({ inert, term }) => (inert ? [span(term, 'strong')] : undefined),
  empty: () => [],
};
