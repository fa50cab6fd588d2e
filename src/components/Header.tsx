import { meter } from './charts.ts';
import { Lines } from './Lines.tsx';
import { gap, type Line, lineWidth, span, spread } from './line.ts';
import { keepEnd, visible, widthOf } from './text.ts';

interface HeaderProps {
  host: string;
  place: string;
  /** Follows the place. */
  profile?: Line;
  window: Line;
  model?: string;
  usage?: { share?: number; text: string; overflowing: boolean };
  width: number;
}

const LONGEST_METER = 16;
const SHORTEST_METER = 5;
const SHORTEST_PLACE = 10;

/** As the room shrinks, the model's name goes first, then the meter, then the start of the project's path. */
export function Header({ host, place, profile = [], window, model, usage, width }: HeaderProps) {
  const figures = usage ? [gap(2), span(usage.text)] : [];
  const named = [gap(1), span('skilltop', 'title'), gap(2), span(host, 'strong'), gap(2)];
  const fixed = lineWidth([...profile, ...window, ...figures]) + 3;
  const hostOnly = [gap(1), ...named.slice(3)];
  const title =
    width - fixed - lineWidth(named) >= SHORTEST_PLACE
      ? named
      : width - fixed >= lineWidth(hostOnly)
        ? hostOnly
        : [gap(1)];
  const room = width - fixed - lineWidth(title);
  const path = keepEnd(visible(place), room);

  let spare = room - widthOf(path);
  const name = model && spare - widthOf(model) - 1 > SHORTEST_METER ? [span(model), gap(1)] : [];
  spare -= lineWidth(name);
  const meterWidth = Math.min(spare - 1, LONGEST_METER);
  const bar =
    usage?.share !== undefined && meterWidth >= SHORTEST_METER
      ? meter(usage.share, meterWidth, usage.overflowing ? 'warn' : 'good')
      : [];
  const right = [
    ...name,
    ...window,
    ...(bar.length > 0 ? [gap(2), ...bar, gap(1), ...figures.slice(1)] : figures),
    gap(1),
  ];
  return <Lines lines={[spread([...title, span(path, 'dim'), ...profile], right, width)]} width={width} />;
}
