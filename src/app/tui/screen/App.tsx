import { Box } from 'ink';
import { Footer } from '../../../components/Footer.tsx';
import { Lines } from '../../../components/Lines.tsx';
import { span } from '../../../components/line.ts';
import { Tabs } from '../../../components/Tabs.tsx';
import { footerHints } from '../dispatch.ts';
import { CHROME_ROWS, layoutOf } from '../layout.ts';
import { PANES } from '../panes/index.ts';
import { PANE_IDS } from '../state.ts';
import type { Store } from '../store.ts';
import { AppHeader } from './AppHeader.tsx';
import { Body } from './Body.tsx';
import { StatusLine } from './StatusLine.tsx';

const LEAST_COLUMNS = 20;

/** The whole screen, as a function of the store's state. */
export function App({ store }: { store: Store }) {
  const { state } = store;
  const { columns, rows } = state.size;
  const layout = layoutOf(state);
  const fits = columns >= LEAST_COLUMNS && rows > CHROME_ROWS + 1;
  const tabs = PANE_IDS.map((id) => ({
    title: PANES[id].title,
    badge: PANES[id].badge?.(state),
    active: id === state.pane && !state.overlay,
  }));
  return (
    <Box flexDirection="column" width={columns} height={rows}>
      {!fits && <Lines lines={[[span('Too small')]]} width={columns} />}
      <Box flexDirection="column" display={fits ? 'flex' : 'none'}>
        <AppHeader state={state} />
        <Tabs tabs={tabs} width={columns} />
        <Lines lines={layout.banner} width={columns} />
        <Body state={state} layout={layout} />
        <StatusLine store={store} notice={layout.notice} />
        <Footer {...footerHints(state)} width={columns} />
      </Box>
    </Box>
  );
}
