// Runs the built demo in a pseudo-terminal and draws its screen as docs/screen.svg.
import fs from 'node:fs';
import { runInTerminal } from '../test/support/pty.mjs';

const [COLUMNS, ROWS] = [112, 30];
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 18, 12];
const [BACKGROUND, FOREGROUND] = ['#14171c', '#d5dae2'];
const PALETTE = ['#14171c', '#ec7680', '#8fc98a', '#e3c078', '#6fb0ee', '#c795e0', '#66c2cd', '#d5dae2'];

const round = (value) => Number(value.toFixed(1));
const escapeXml = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Neighbouring ASCII cells of one look. Any other character stands alone, since fonts disagree on its width. */
function runsOf(cells) {
  const runs = [];
  cells.forEach(({ text, ...look }, column) => {
    const last = runs.at(-1);
    const joins =
      last &&
      JSON.stringify(last.look) === JSON.stringify(look) &&
      (/^[!-~]+$/.test(last.text + text) || (/[─━ ]/.test(text) && last.text.endsWith(text)));
    if (text === '' || joins) Object.assign(last, { text: last.text + text, width: last.width + 1 });
    else runs.push({ text, look, column, width: 1 });
  });
  return runs;
}

function drawRun({ text, look, column, width }, row) {
  const [x, y, length] = [round(MARGIN + column * CELL_WIDTH), MARGIN + row * CELL_HEIGHT, round(width * CELL_WIDTH)];
  const ink = PALETTE[look.colour] ?? FOREGROUND;
  const faded = look.dim ? ' opacity=".55"' : '';
  const box = (left, top, across, down) =>
    `<rect x="${round(left)}" y="${top}" width="${round(across)}" height="${down}" fill="${ink}"${faded}/>`;
  const [centre, middle] = [x + CELL_WIDTH / 2, y + CELL_HEIGHT / 2];
  const shapes = {
    '─': box(x, middle, length, 1),
    '━': box(x, middle - 1, length, 3),
    '╸': box(x, middle - 1, length / 2, 3),
    '│': box(centre, y, 1, CELL_HEIGHT),
    '┬': box(x, middle, length, 1) + box(centre, middle, 1, CELL_HEIGHT / 2),
    '┴': box(x, middle, length, 1) + box(centre, y, 1, CELL_HEIGHT / 2),
    '▌': box(x, y, length / 2, CELL_HEIGHT),
  };
  if (shapes[text[0]]) return shapes[text[0]];
  const backdrop = look.inverse ? box(x, y, length + 0.4, CELL_HEIGHT) : '';
  if (text.trim() === '') return backdrop;
  const style = `fill="${look.inverse ? BACKGROUND : ink}"${look.bold ? ' font-weight="bold"' : ''}${faded}`;
  return `${backdrop}<text x="${x}" y="${y + 14}" textLength="${length}" ${style}>${escapeXml(text)}</text>`;
}

const app = runInTerminal({ args: ['--demo'], env: { LANG: 'C.UTF-8' }, columns: COLUMNS, rows: ROWS });
await app.until('advertised');
// From the end of the list, so that every status is in the picture.
app.press(`G${'k'.repeat(18)}`);
await app.until(/▌ +over budget/);
const cells = app.cells();
app.press('q');
await app.exited;

const [width, height] = [round(COLUMNS * CELL_WIDTH + 2 * MARGIN), ROWS * CELL_HEIGHT + 2 * MARGIN];
fs.writeFileSync(
  new URL('../docs/screen.svg', import.meta.url),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="14">
<rect width="100%" height="100%" rx="8" fill="${BACKGROUND}"/>
${cells
  .map((row, index) =>
    runsOf(row)
      .map((run) => drawRun(run, index))
      .join(''),
  )
  .join('\n')}
</svg>
`,
);
