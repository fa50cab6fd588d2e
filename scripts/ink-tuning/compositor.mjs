// Ink's Output makes an object for every cell of the screen and parses all styled text again on each frame.
// Where nothing overlaps or is clipped, a row is just its pieces of text joined from left to right.
import stringWidth from 'string-width';

export const withRowCompositor = (StockOutput) =>
  class extends StockOutput {
    get() {
      const rows = Array.from({ length: this.height }, () => []);
      for (const { type, x, y, text, transformers } of this.operations) {
        if (type !== 'write') return super.get();
        text.split('\n').forEach((line, index) => {
          rows[y + index]?.push({
            x,
            text: transformers.reduce((styled, transform) => transform(styled, index), line),
          });
        });
      }
      const lines = [];
      for (const pieces of rows) {
        let line = '';
        let column = 0;
        for (const { x, text } of pieces.sort((a, b) => a.x - b.x)) {
          if (x < column) return super.get();
          line += ' '.repeat(x - column) + text;
          column = x + stringWidth(text);
        }
        lines.push(line.trimEnd());
      }
      return { output: lines.join('\n'), height: this.height };
    }
  };
