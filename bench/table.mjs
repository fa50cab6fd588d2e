const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

/** With one entry in `results` the sizes are the columns. With more, each cell has a figure for each size. */
export function printTable(sizes, results) {
  const entries = Object.entries(results).filter(([, bySize]) => bySize.length > 0);
  if (entries.length === 0) return;
  const counts = sizes.map((size) => size.toLocaleString('en-US'));
  const heading =
    entries.length > 1 ? [counts.join(' · '), ...entries.map(([name]) => name)] : [entries[0][0], ...counts];
  console.log();
  printRow(heading);
  printRow(heading.map((_, index) => (index > 0 ? '---:' : '---')));
  for (const label of new Set(entries.flatMap(([, bySize]) => Object.keys(bySize.at(-1))))) {
    const cells = entries.map(([, bySize]) => bySize.map((figures) => figures[label] ?? '-'));
    printRow([
      label,
      ...(entries.length > 1
        ? cells.map((some) => ([...new Set(some)].join() === '-' ? '-' : some.join(' · ')))
        : cells[0]),
    ]);
  }
}

/** Below this, in milliseconds or times bare Node, a figure is mostly noise. */
const LEAST_FIGURE = 1;

/** By each row's first figure. */
export function steepRows(sizes, bySize) {
  return bySize.slice(1).flatMap((figures, index) =>
    Object.entries(figures).flatMap(([label, text]) => {
      const [before, after] = [Number.parseFloat(bySize[index][label]), Number.parseFloat(text)];
      const allowed = 12 ** Math.log10(sizes[index + 1] / sizes[index]);
      return after > allowed * Math.max(before, LEAST_FIGURE) ? `${label} (${before} to ${after})` : [];
    }),
  );
}
