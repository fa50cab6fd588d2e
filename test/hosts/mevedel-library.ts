import fs from 'node:fs';
import path from 'node:path';
import { libraryOf } from '../runtime/helpers.ts';

/** A library with a copy of niwa installed, which bundles only what a test puts in `bundled`. */
export function library(...refs) {
  const box = libraryOf('mevedel', ...refs);
  const bundled = path.join(box.write('home/.emacs.d/straight/repos/niwa.el/niwa.el', ''), '../skills');
  fs.mkdirSync(bundled);
  return { ...box, bundled };
}
