import type { SkillRow } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import type { SwitchIntent } from '../../model/intent.ts';
import type { Cell, GridRow } from './grid.ts';

export type Switching = Omit<SwitchIntent, 'refs'>;

/** The copies whose switch decides the cell. A second path to the file has a switch only if it is listed apart. */
export function switchesOf({ rows }: Cell): SkillRow[] {
  const valid = rows.filter(({ skill }) => skill.valid);
  const leading = valid.filter(({ status }) => status !== 'shadowed');
  return leading.length > 0 ? leading : valid;
}

/** An agent with one settings file keeps it among the user's own. */
export const layerFor = ({ host }: LibraryView, layer: string | undefined) =>
  host.layers || layer !== 'user' ? layer : undefined;

/** The intent for each agent that can load any of these files. */
export function intentsFor(
  files: readonly GridRow[],
  switching: Switching,
): { view: LibraryView; intent: SwitchIntent }[] {
  return (files[0]?.cells ?? []).flatMap(({ view }, column) => {
    const copies = files.flatMap(({ cells }) => switchesOf(cells[column] as Cell));
    const intent = {
      action: switching.action,
      refs: copies.map(({ key }) => key),
      layer: layerFor(view, switching.layer),
      wholePlugins: switching.wholePlugins && copies.some(({ skill }) => skill.plugin),
    };
    return copies.length > 0 ? [{ view, intent }] : [];
  });
}
