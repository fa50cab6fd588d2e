// The migrations in the Review pane: the keys that decide them, and their detail.

import type { Paragraph } from '../../../components/prose.ts';
import type { Environment } from '../../../runtime/model/environment.ts';
import type { MigrationItem } from '../../../runtime/session/data.ts';
import { ARROW, folderOf, LIKENESS_SENTENCES, MAY_LIE_ELSEWHERE, whereItCounts } from '../../present/migrations.ts';
import { preferenceText } from '../../present/status.ts';
import { propose } from '../actions/changes.ts';
import { hasReviews, switchTargets, whyBlocked, withoutTargets } from '../actions/switches.ts';
import type { Command } from '../screen.ts';
import { whileScanning, withoutItem } from '../screen.ts';
import type { ReviewPane } from './review.ts';

const undecidedRefs = ({ page }: ReviewPane) => page?.summary.undecided.map(({ key }) => key) ?? [];

export const KEEP: Command<ReviewPane> = {
  keys: ['enter'],
  label: "Review: keep this copy's value, and go to the next",
  belongs: hasReviews,
  hint: ({ migration }) => (migration && !migration.review.needsDismissal ? 'keep' : undefined),
  unavailable: withoutTargets,
  writes: true,
  run: (pane) => switchTargets(pane, 'keep'),
};

export const KEEP_ALL: Command<ReviewPane> = {
  keys: ['A'],
  label: 'Review: keep the value of every copy that is shown',
  belongs: hasReviews,
  hint: ({ migration }) => migration && 'keep all',
  unavailable: (pane) =>
    whileScanning(pane) ??
    whyBlocked(pane.app.overview?.settings) ??
    (pane.page?.summary.undecided.length ? undefined : 'No copy here is undecided.'),
  run: (pane) =>
    propose(pane.app, { request: { kind: 'intent', intent: { action: 'keep', refs: undecidedRefs(pane) } } }),
};

export const DISMISS: Command<ReviewPane> = {
  keys: ['D'],
  label: 'Review: dismiss the id, dropping its old value',
  belongs: hasReviews,
  hint: ({ migration }) => (migration?.review.needsDismissal ? 'dismiss' : undefined),
  unavailable: (pane) => withoutItem(pane) ?? (pane.migration ? undefined : 'This row has no old value to drop.'),
  run(pane) {
    const intent = { action: 'dismiss', id: pane.migration?.review.id ?? '' } as const;
    propose(pane.app, { request: { kind: 'intent', intent }, onDone: pane.afterSwitch('dismiss') });
  },
};

function describeChoices({ review, copy }: MigrationItem): string {
  if (review.needsDismissal || !copy) return `${MAY_LIE_ELSEWHERE} D drops the old value for them too.`;
  const { skill, winner } = copy.row;
  const value = preferenceText(skill);
  const flips = `space ${skill.enabled ? 'disables' : 'enables'} it.`;
  const takes = winner ? ' t gives the model this copy, and removes those above it.' : '';
  return `${copy.decided ? `Decided: ${value}.` : `enter keeps it ${value}.`} ${flips}${takes}`;
}

export function describeMigration(env: Environment, item: MigrationItem): Paragraph[] {
  const { review, copy } = item;
  const choices = { lead: ARROW, text: describeChoices(item) };
  if (!copy) return [{ text: review.id, tone: 'title' }, choices];
  const { row, likeness } = copy;
  return [
    { text: folderOf(env, row.path), tone: 'title' },
    { text: whereItCounts(env, copy) },
    ...(likeness ? [{ text: `${LIKENESS_SENTENCES[likeness]} d compares the folders.` }] : []),
    choices,
    { text: `\n${row.key}: ${row.description}`, tone: 'dim' },
  ];
}
