import { Lines } from './Lines.tsx';
import { type Line, lineWidth, partAt, span, type Tone } from './line.ts';

export interface Tab {
  /** The key that opens it. */
  key: string;
  title: string;
  badge?: { text: string; tone: Tone };
  active: boolean;
}

const drawn = (tabs: readonly Tab[], space: string): Line[] =>
  tabs.map(({ key, title, badge, active }) =>
    active
      ? [span(` ${[key, title, badge?.text].filter(Boolean).join(' ')} `, 'selected'), span(space)]
      : [span(` ${key} `, 'accent'), span(title), span(badge ? ` ${badge.text}` : '', badge?.tone), span(` ${space}`)],
  );

/** Without room, the tabs close up, then the first badge goes, then all, and then the titles of the other tabs. */
function fitted(tabs: readonly Tab[], width: number): Line[] {
  const bare = tabs.map((tab) => ({ ...tab, badge: undefined }));
  const barest = bare.map((tab) => ({ ...tab, title: tab.active ? tab.title : '' }));
  const candidates = [
    drawn(tabs, ' '),
    drawn(tabs, ''),
    drawn([...bare.slice(0, 1), ...tabs.slice(1)], ''),
    drawn(bare, ''),
  ];
  return candidates.find((parts) => lineWidth(parts.flat()) <= width) ?? drawn(barest, '');
}

export const tabAt = <Shown extends Tab>(tabs: readonly Shown[], width: number, column: number): Shown | undefined =>
  tabs[partAt(fitted(tabs, width), column)];

export function Tabs({ tabs, width }: { tabs: readonly Tab[]; width: number }) {
  return <Lines lines={[fitted(tabs, width).flat()]} width={width} />;
}
