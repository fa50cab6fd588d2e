import fs from 'node:fs';
import path from 'node:path';
import { realOrSame, statOrNothing } from '../files.ts';

/** Where an entry really lies. If it is a link, that is the link and not its target. */
export const placeOf = (entry: string) => path.join(realOrSame(path.dirname(entry)), path.basename(entry));

/** Tells which paths would break if some entries were taken away. */
export class Routes {
  readonly #places: ReadonlySet<string>;
  readonly #known = new Map<string, boolean>();

  constructor(places: ReadonlySet<string>) {
    this.#places = places;
  }

  leadsThrough(entry: string): boolean {
    const known = this.#known.get(entry);
    if (known !== undefined || entry === path.dirname(entry)) return known ?? false;
    // This also ends a loop of links.
    this.#known.set(entry, false);
    const place = placeOf(entry);
    const target = statOrNothing(place)?.isSymbolicLink() && path.resolve(path.dirname(place), fs.readlinkSync(place));
    const leads =
      this.#places.has(place) || this.leadsThrough(path.dirname(entry)) || (!!target && this.leadsThrough(target));
    this.#known.set(entry, leads);
    return leads;
  }
}
