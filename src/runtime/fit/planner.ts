// The two pure steps of a fit: switch the targets on, then make room for them.
import { type Decision, isCut, type Selection } from '../catalog/report.ts';
import type { LibraryView } from '../catalog/view.ts';
import { supposeAll } from '../catalog/what-if.ts';
import type { Usage } from '../usage/types.ts';
import { type Flip, flipsFor, intentOf } from './flips.ts';
import { ENDLESS_WINDOW, ladderFor } from './ladder.ts';
import { search } from './search.ts';
import { type Shortfall, shortfallOf } from './shortfall.ts';
import { type Bench, isEligible } from './trials.ts';

export interface SwitchedOn extends Selection {
  flips: readonly Flip[];
  /** The indexes of the targets that lack nothing but room. */
  targets: readonly number[];
  /** The verdicts on the others, once all that can be switched on is. */
  beyondHelp: readonly Decision[];
}

/** A host gives a cause of its own for a cut that is not the budget's. */
const needsOnlyRoom = (decision: Decision | undefined) =>
  isEligible(decision) && !(decision?.cause !== undefined && isCut(decision));

export function switchOn(view: LibraryView, wanted: readonly number[], layer: string | undefined): SwitchedOn {
  const { host, context } = view;
  const ground = { host, inventory: view.inventory, layer };
  const flips = flipsFor(
    ground,
    'enable',
    wanted.filter((index) => view.inventory.skills[index]?.valid),
  );
  const inventory = flips.length > 0 ? supposeAll(host, view.inventory, intentOf(ground, flips)) : view.inventory;
  const report = host.select(inventory, { ...context, contextWindow: ENDLESS_WINDOW });
  const targets = wanted.filter((index) => needsOnlyRoom(report.decisions[index]));
  if (targets.length === wanted.length) return { inventory, report, flips, targets, beyondHelp: [] };

  // Again without those, so that nothing is switched on in vain.
  const rest = switchOn(view, targets, layer);
  const beyondHelp = wanted.map((index) => report.decisions[index] as Decision).filter((one) => !needsOnlyRoom(one));
  return { ...rest, beyondHelp: [...beyondHelp, ...rest.beyondHelp] };
}

/** No flip reaches a row that is `spared`, but for a target's pin. */
export function makeRoom(bench: Bench, spared: ReadonlySet<number>, uses?: Usage): Flip[] | Shortfall {
  const { flips, isEnough } = search(bench, ladderFor(bench, spared, uses));
  return isEnough ? flips : shortfallOf(bench, flips);
}
