import { Lines } from './Lines.tsx';
import { type Line, lineWidth, span, type Tone } from './line.ts';

export interface Tab {
  title: string;
  badge?: { text: string; tone: Tone };
  active: boolean;
}

const drawn = (tabs: readonly Tab[]): Line =>
  tabs.flatMap(({ title, badge, active }, index) =>
    active
      ? [span(` ${[index + 1, title, badge?.text].filter(Boolean).join(' ')} `, 'selected'), span(' ')]
      : [span(` ${index + 1} `, 'accent'), span(title), span(badge ? ` ${badge.text}` : '', badge?.tone), span('  ')],
  );

/** Without room, the badges go, and then the titles of the other tabs. */
export function Tabs({ tabs, width }: { tabs: readonly Tab[]; width: number }) {
  const bare = tabs.map((tab) => ({ ...tab, badge: undefined }));
  const barest = bare.map((tab) => ({ ...tab, title: tab.active ? tab.title : '' }));
  const line = [tabs, bare].map(drawn).find((candidate) => lineWidth(candidate) <= width) ?? drawn(barest);
  return <Lines lines={[line]} width={width} />;
}
