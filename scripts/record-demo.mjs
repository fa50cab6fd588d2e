// Plays a short tour of the built demo in a pseudo-terminal, and writes it as docs/demo.svg, which CSS animates.
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { runInTerminal } from '../test/support/pty.mjs';

/** Each step types its keys, waits until the screen shows `until`, and is then shown with its caption for `seconds`. */
const TOUR = [
  { keys: '', until: 'USES', seconds: 4, caption: 'What the model cannot see comes first' },
  { keys: 'r', until: 'enter apply', seconds: 3, caption: 'r repairs a misread skill, after showing the diff' },
  { keys: '\r2', until: /budget/i, seconds: 4, caption: '2 shows where the budget goes' },
  { keys: 'F', until: 'enter apply', seconds: 4, caption: 'F makes room for the skills that you use' },
  { keys: '\x1b1:', until: 'COMMAND', seconds: 2, caption: ': finds any command by its words' },
  { keys: 'plugins\r', until: 'PLUGIN', seconds: 3, caption: 'L lists the plugins with their cost' },
  { keys: ' \r1', until: 'USES', seconds: 3, caption: 'With the costliest off, the others are whole again' },
  { keys: '/cart\r\r', until: 'How a cart', seconds: 3, caption: 'enter reads the whole skill' },
  { keys: '5', until: 'disagreements', seconds: 4, caption: '5 shows where your agents disagree' },
];

const [COLUMNS, ROWS] = [100, 26];
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8, 18, 12];
const [BACKGROUND, FOREGROUND] = ['#14171c', '#d5dae2'];
const PALETTE = ['#14171c', '#ec7680', '#8fc98a', '#e3c078', '#6fb0ee', '#c795e0', '#66c2cd', '#d5dae2'];

/** The demo's dates count from now, so the app and its worker start at the same moment in every recording. */
const FIXED_CLOCK = `
  const shift = Date.parse('2026-06-17T12:00:00Z') - Math.floor(performance.timeOrigin);
  globalThis.Date = new Proxy(Date, {
    construct: (Real, given) => new Real(...(given.length > 0 ? given : [Real.now() + shift])),
    get: (Real, name) => (name === 'now' ? () => Real.now() + shift : Real[name]),
  });`;
/** Longer than the app takes to fill in a detail, or to tell keys from a paste. */
const QUIET_MS = 400;

async function record() {
  const env = {
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(FIXED_CLOCK)}`,
  };
  const app = runInTerminal({ args: ['--demo'], env, columns: COLUMNS, rows: ROWS });
  async function settle() {
    for (let seen; seen !== app.output(); await delay(QUIET_MS)) seen = app.output();
  }
  const frames = [];
  try {
    for (const step of TOUR) {
      for (const key of step.keys) {
        app.press(key);
        await settle();
      }
      await app.until(step.until, 30_000);
      await settle();
      frames.push({ ...step, cells: app.cells() });
    }
  } finally {
    app.kill('SIGTERM');
    await app.exited;
  }
  return frames;
}

const escapeXml = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Lines and bars are drawn as boxes, since fonts leave gaps in them: left, top, width and height, as shares of a cell. */
const THIN = { across: [0, 0.5, 1, 1 / CELL_HEIGHT], down: [0.5, 0, 1 / CELL_WIDTH, 1] };
const SHAPES = {
  '─': [THIN.across],
  '━': [[0, 0.44, 1, 1 / 6]],
  '╸': [[0, 0.44, 0.5, 1 / 6]],
  '│': [THIN.down],
  '┬': [THIN.across, THIN.down.with(1, 0.5).with(3, 0.5)],
  '┴': [THIN.across, THIN.down.with(3, 0.5)],
  '╭': [THIN.across.with(0, 0.5).with(2, 0.5), THIN.down.with(1, 0.5).with(3, 0.5)],
  '╮': [THIN.across.with(2, 0.5), THIN.down.with(1, 0.5).with(3, 0.5)],
  '╰': [THIN.across.with(0, 0.5).with(2, 0.5), THIN.down.with(3, 0.5)],
  '╯': [THIN.across.with(2, 0.5), THIN.down.with(3, 0.5)],
  '▌': [[0, 0, 0.5, 1]],
};

const classesOf = ({ colour, bold, dim }) =>
  [PALETTE[colour] && `c${colour}`, bold && 'b', dim && 'd'].filter(Boolean).join(' ');

/** Neighbouring ASCII cells of one look, with the single spaces between them. Fonts disagree on the width of any other. */
function runsOf(cells) {
  const runs = [];
  cells.forEach(({ text, inverse, ...rest }, column) => {
    if (text === ' ') return;
    const [look, last] = [inverse ? 'i' : classesOf(rest), runs.at(-1)];
    const space = last ? column - last.column - last.width : 0;
    const isWords = space <= 1 && /^[ -~]+$/.test(last?.text + text);
    const isLine = space === 0 && /[─━]/.test(text) && last?.text.endsWith(text);
    if (text === '' || (last?.look === look && (isWords || isLine)))
      Object.assign(last, { text: last.text + ' '.repeat(space) + text, width: last.width + space + 1 });
    else runs.push({ text, look, column, width: 1 });
  });
  return runs;
}

function drawBox(look, column, width, [left, top, across, down]) {
  const [x, y, w, h] = [
    (column + left) * CELL_WIDTH,
    top * CELL_HEIGHT,
    across * width * CELL_WIDTH,
    down * CELL_HEIGHT,
  ].map(Math.round);
  return `<path${look && ` class="${look}"`} d="M${x} ${y}h${w}v${h}H${x}"/>`;
}

function drawRow(cells) {
  const backdrops = runsOf(cells.map((cell) => (cell.inverse ? { text: 'x', colour: cell.colour } : { text: ' ' })));
  const runs = runsOf(cells).map(({ text, look, column, width }) =>
    SHAPES[text[0]]
      ? SHAPES[text[0]].map((shape) => drawBox(look, column, width, shape)).join('')
      : `<text${look && ` class="${look}"`} x="${column * CELL_WIDTH}" y="14" textLength="${width * CELL_WIDTH}">${escapeXml(text)}</text>`,
  );
  return [...backdrops.map(({ look, column, width }) => drawBox(look, column, width, [0, 0, 1, 1])), ...runs].join('');
}

/** The frames lie one below the other and the picture steps through them, so a viewer that cannot animate shows the first. */
function draw(frames) {
  const [width, height] = [COLUMNS * CELL_WIDTH + 2 * MARGIN, (ROWS + 2) * CELL_HEIGHT + 2 * MARGIN];
  const rowIds = new Map();
  function placeRow(cells, at) {
    const row = drawRow(cells);
    if (!rowIds.has(row)) rowIds.set(row, `r${rowIds.size}`);
    return `<use href="#${rowIds.get(row)}" y="${at * CELL_HEIGHT}"/>`;
  }
  const drawn = frames.map(
    ({ cells, caption }, at) =>
      `<g transform="translate(${MARGIN} ${at * height + MARGIN})">${cells.map(placeRow).join('')}<text class="c3 b" x="${width / 2 - MARGIN}" y="${(ROWS + 1.6) * CELL_HEIGHT}" text-anchor="middle">${escapeXml(caption)}</text></g>`,
  );
  const secondsBefore = (end) => frames.slice(0, end).reduce((sum, { seconds }) => sum + seconds, 0);
  const total = secondsBefore(frames.length);
  const steps = frames.map(
    (_, at) => `${((100 * secondsBefore(at)) / total).toFixed(1)}%{transform:translateY(${-at * height}px)}`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" fill="${FOREGROUND}" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="13.3">
<style>${PALETTE.map((colour, at) => `.c${at}{fill:${colour}}`).join('')}.i{fill:${BACKGROUND}}.b{font-weight:bold}.d{opacity:.6}
#tour{animation:tour ${total}s step-end infinite}@keyframes tour{${steps.join('')}}
@media (prefers-reduced-motion:reduce){#tour{animation:none}}</style>
<defs>
${[...rowIds].map(([row, id]) => `<g id="${id}">${row}</g>`).join('\n')}
</defs>
<rect class="i" width="100%" height="100%" rx="8"/>
<svg width="${width}" height="${height}"><g id="tour">
${drawn.join('\n')}
</g></svg>
</svg>
`;
}

fs.writeFileSync(new URL('../docs/demo.svg', import.meta.url), draw(await record()));
