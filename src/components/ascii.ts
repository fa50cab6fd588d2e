import { graphemesOf, widthOf } from './text.ts';

const STAND_INS: Record<string, string> = {
  '─': '-',
  '━': '#',
  '╸': '#',
  '│': '|',
  '┬': '+',
  '┴': '+',
  '╭': '+',
  '╮': '+',
  '╰': '+',
  '╯': '+',
  '▁': '_',
  '▂': '.',
  '▃': ':',
  '▄': '-',
  '▅': '=',
  '▆': '+',
  '▇': '*',
  '█': '#',
  '▌': '>',
  '★': '*',
  '●': 'x',
  '…': '~',
  '·': '|',
  '→': '>',
  '↑': '^',
  '↓': 'v',
  '–': '-',
  '—': '-',
  '‘': "'",
  '’': "'",
  '“': '"',
  '”': '"',
};

const standIn = (grapheme: string) =>
  STAND_INS[grapheme] ?? /^[ -~]/.exec(grapheme.normalize('NFD'))?.[0] ?? '?'.repeat(widthOf(grapheme));

/** The same columns in ASCII, for a terminal that is not UTF-8 and would take some bytes for controls. */
export const toAscii = (text: string) =>
  text.replace(/[^\0-\x7F]+/g, (run) => Array.from(graphemesOf(run), standIn).join(''));
