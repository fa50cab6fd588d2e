import { Box } from 'ink';
import { Dialog } from '../../../components/Dialog.tsx';
import { LIST_MARGINS, List } from '../../../components/List.tsx';
import { PAGE_MARGINS, Page } from '../../../components/Page.tsx';
import { BLANK, type Paragraph, take, wrapped } from '../../../components/prose.ts';
import { Rule } from '../../../components/Rule.tsx';
import { tableOf } from '../../../components/table.ts';
import { counted, formatNumber } from '../../../runtime/wording.ts';
import type { Item } from '../cursor.ts';
import { detailFrom } from '../detail.ts';
import type { Area, Layout } from '../layout.ts';
import { markedRefs } from '../marks.ts';
import { isLoading, openPane } from '../panes/index.ts';
import { type AppState, openList } from '../state.ts';
import { shownConfirmation } from './confirmation.ts';

/** All from the upper rule to the lower one. */
export function Body({ state, layout }: { state: AppState; layout: Layout }) {
  const { body, list, detail, sideBySide } = layout;
  const items = openPane(state).items(state);
  if (state.confirmation) {
    const shown = shownConfirmation(state);
    return (
      <>
        <Rule width={body.width} />
        <Dialog lines={shown.lines} textWidth={shown.textWidth} {...body} />
        <Rule width={body.width} labels={['', scrollKeys(shown).toLowerCase()]} />
      </>
    );
  }
  if (items.length === 0) {
    return (
      <>
        <Rule width={body.width} />
        <Message state={state} area={body} />
        <Rule width={body.width} />
      </>
    );
  }

  const shown = detail && detailFrom(state, detail, state.detailTop);
  const position = positionIn(items, openList(state).index);
  const junction = (glyph: '┬' | '┴') => (sideBySide && list ? { column: list.width, glyph } : undefined);
  return (
    <>
      <Rule width={body.width} junction={junction('┬')} />
      <Box flexDirection={sideBySide ? 'row' : 'column'} flexShrink={0}>
        {list && <Items state={state} area={list} count={layout.listRows} />}
        {list && detail && !sideBySide && <Rule width={body.width} />}
        {detail && shown && <Page lines={shown.lines} {...detail} divided={sideBySide} />}
      </Box>
      <Rule width={body.width} junction={junction('┴')} labels={[position, scrollKeys(shown)]} />
    </>
  );
}

const scrollKeys = (shown?: { top: number; more: boolean }) =>
  [shown?.top && 'K ↑', shown?.more && 'J ↓'].filter(Boolean).join(' ');

/** Headings do not count, since the cursor never stands on one. */
function positionIn(items: readonly Item[], index: number): string {
  const live = (some: readonly Item[]) => formatNumber(some.reduce((count, { inert }) => count + (inert ? 0 : 1), 0));
  return `${live(items.slice(0, index + 1))} of ${live(items)}`;
}

function Items({ state, area, count }: { state: AppState; area: Area; count: number }) {
  const pane = openPane(state);
  const { index, top } = openList(state);
  const width = area.width - LIST_MARGINS;
  const table = tableOf(pane.columns(state, width), width);
  const marked = markedRefs(state);
  const rows = pane
    .items(state)
    .slice(top, top + count)
    .map((item, offset) => ({
      line: pane.wholeLine?.(item) ?? table.row(item),
      current: top + offset === index,
      marked: marked.has(item.key),
      hasCells: pane.hasCells,
    }));
  return <List heading={table.heading} rows={rows} {...area} />;
}

function whyEmpty(state: AppState): Paragraph[] {
  const { filter } = openList(state);
  if (isLoading(state) && !state.overlay)
    return [
      { text: state.filesRead > 0 ? `Scanning: ${counted(state.filesRead, 'skill')} read` : 'Scanning', tone: 'dim' },
    ];
  if (filter.trim() === '') return openPane(state).empty(state);
  return [
    { text: openPane(state).filterProblem?.(filter, state) ?? `Nothing matches "${filter}".`, tone: 'strong' },
    BLANK,
    { text: 'Press esc to go back.', tone: 'dim' },
  ];
}

function Message({ state, area }: { state: AppState; area: Area }) {
  return <Page lines={take(wrapped([BLANK, ...whyEmpty(state)], area.width - PAGE_MARGINS), area.height)} {...area} />;
}
