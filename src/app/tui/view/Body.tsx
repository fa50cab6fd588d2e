import { Box } from 'ink';
import { Dialog as DialogBox } from '../../../components/Dialog.tsx';
import { Lines } from '../../../components/Lines.tsx';
import { LIST_MARGINS, List } from '../../../components/List.tsx';
import { PAGE_MARGINS, Page } from '../../../components/Page.tsx';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK, take, wrapped } from '../../../components/prose.ts';
import { Rule } from '../../../components/Rule.tsx';
import { tableOf } from '../../../components/table.ts';
import { counted, formatNumber } from '../../../runtime/model/wording.ts';
import type { App } from '../app.ts';
import type { Area, Layout } from '../layout.ts';
import type { Screen } from '../screen.ts';
import { ReaderScreen } from '../screens/reader.ts';

/** All from the upper rule to the lower one. */
export function Body({ app, layout }: { app: App; layout: Layout }) {
  const { body, list, detail, sideBySide } = layout;
  const { screen, dialog } = app;
  if (dialog) {
    const { shown } = dialog;
    return (
      <>
        <Rule width={body.width} />
        <DialogBox lines={shown.lines} textWidth={shown.textWidth} {...body} />
        <Rule width={body.width} labels={['', describeScroll(shown.top, shown.height, shown.total)]} />
      </>
    );
  }
  if (screen instanceof ReaderScreen) {
    const { top, total } = screen.list;
    return (
      <>
        <Rule width={body.width} labels={['', screen.subject.id]} />
        <Lines lines={screen.linesInSight(body.height)} {...body} />
        <Rule width={body.width} labels={['', describeScroll(top, body.height, total)]} />
      </>
    );
  }
  if (screen.list.total === 0) {
    return (
      <>
        <Rule width={body.width} />
        <Message app={app} area={body} />
        <Rule width={body.width} />
      </>
    );
  }

  const shown = detail && screen.detailFrom(detail);
  const { at, of } = screen.list.position;
  const position = `${formatNumber(at)} of ${counted(of, 'row')}`;
  const junction = (glyph: '┬' | '┴') => (sideBySide && list ? { column: list.width, glyph } : undefined);
  return (
    <>
      <Rule width={body.width} junction={junction('┬')} />
      <Box flexDirection={sideBySide ? 'row' : 'column'} flexShrink={0}>
        {list && <Items screen={screen} area={list} count={layout.listRows} />}
        {list && detail && !sideBySide && <Rule width={body.width} />}
        {detail && shown && <Page lines={shown.lines} {...detail} divided={sideBySide} />}
      </Box>
      <Rule width={body.width} junction={junction('┴')} labels={[position, scrollKeys(shown)]} />
    </>
  );
}

/** "lines 19-36 of 240". */
function describeScroll(top: number, height: number, total: number): string {
  const last = Math.min(top + height, total);
  const ends = `${top > 0 ? ' ↑' : ''}${last < total ? ' ↓' : ''}`;
  return ends && `lines ${formatNumber(top + 1)}-${formatNumber(last)} of ${formatNumber(total)}${ends}`;
}

const scrollKeys = (shown?: { top: number; more: boolean }) =>
  [shown?.top && 'K ↑', shown?.more && 'J ↓'].filter(Boolean).join(' ');

function Items({ screen, area, count }: { screen: Screen; area: Area; count: number }) {
  const { list, hasCells } = screen;
  const width = area.width - LIST_MARGINS;
  const table = tableOf(screen.columns(width), width);
  const rows = Array.from({ length: Math.min(count, list.total - list.top) }, (_, offset) => {
    // After a jump, the rows may not have come yet.
    const item = list.itemAt(list.top + offset);
    return {
      line: item ? (screen.wholeLine?.(item, width) ?? table.row(item, item.standsFor !== undefined)) : [],
      current: list.top + offset === list.index,
      marked: item !== undefined && screen.isMarked(item.key),
      hasCells,
    };
  });
  return <List heading={table.heading} rows={rows} {...area} />;
}

function whyEmpty({ screen, overlay, library: { filesRead } }: App): Paragraph[] {
  if (!overlay && (screen.isLoading || !screen.page))
    return [{ text: filesRead > 0 ? `Scanning: ${counted(filesRead, 'skill')} read` : 'Scanning', tone: 'dim' }];
  if (screen.filter.trim() === '') return screen.empty?.() ?? [];
  return [
    { text: screen.whyNoMatch() ?? `Nothing matches "${screen.filter}".`, tone: 'strong' },
    BLANK,
    { text: 'Press esc to go back.', tone: 'dim' },
  ];
}

function Message({ app, area }: { app: App; area: Area }) {
  return <Page lines={take(wrapped([BLANK, ...whyEmpty(app)], area.width - PAGE_MARGINS), area.height)} {...area} />;
}
