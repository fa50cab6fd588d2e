import type { Paragraph } from '../../components/prose.ts';
import { loadOf } from '../../runtime/catalog/load.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import { advertisedInOrder, formatWindow, UNIT_WORDS } from '../../runtime/model/report.ts';
import { formatNumber } from '../../runtime/wording.ts';

export const percent = (share: number) =>
  share > 0 && share < 0.001 ? 'under 0.1%' : `${formatNumber(Number((100 * share).toFixed(share < 0.1 ? 1 : 0)))}%`;

const STAND_IN_WINDOWS = [200_000, 1_000_000];
const HEAVIEST = 10;

/** What a catalog without a budget costs, and how much of that its heaviest skills do. */
export function describeLoad(view: LibraryView): Paragraph[] {
  const { host, report } = view;
  const { tokens, window } = loadOf(view);
  const shares = (window ? [window] : STAND_IN_WINDOWS).map(
    (size) => `${percent(tokens / size)} of ${window ? 'the' : 'a'} ${formatWindow(size)} window`,
  );
  const costs = advertisedInOrder(report).map(({ cost = 0 }) => cost);
  const heavy = costs
    .sort((a, b) => b - a)
    .slice(0, HEAVIEST)
    .reduce((sum, cost) => sum + cost, 0);
  const heaviest =
    costs.length > HEAVIEST ? ` The ${HEAVIEST} heaviest skills make up ${percent(heavy / report.used)} of it.` : '';
  const cost = `${formatNumber(report.used)} ${UNIT_WORDS[report.unit]}, about ${formatNumber(tokens)} tokens`;
  return [
    {
      text: `Every request carries ${cost}: ${shares.join(', or ')}.`,
      tone: window && tokens > window ? 'bad' : 'strong',
    },
    { text: `${host.label} has no budget, so nothing is cut.${heaviest}` },
  ];
}
