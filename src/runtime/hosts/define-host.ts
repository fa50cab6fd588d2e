import type { Inventory } from '../model/skill.ts';
import type { Settings, SettingsFile } from '../settings/store.ts';
import type { Catalog, HostInventory, SwitchingDescription } from './description.ts';
import type { Host } from './host.ts';
import { Switching } from './switching.ts';

/** The parts of a host that the shared code works out from its description. */
type Derived =
  'settingsFiles' | 'resolve' | 'select' | 'suppose' | 'preview' | 'plan' | 'planRestore' | 'checkWritable' | 'tuning';

type Defaulted = 'options' | 'abilities' | 'ownSource' | 'wording';

export interface HostDescription<Own extends Settings>
  extends Omit<Host, Derived | Defaulted>,
    Partial<Pick<Host, 'options' | 'ownSource'>>,
    SwitchingDescription<Own> {
  catalog: Catalog<NoInfer<Own>>;
  wording?: Partial<Host['wording']>;
}

const USUAL_WORDING: Host['wording'] = {
  budgetRule: 'No budget. Every enabled skill is sent whole',
  whenOmitted: 'It still loads by name.',
  toUnshadow: 'give it a name of its own',
};

/** Makes a host of its description. docs/adding-a-host.md walks through one. */
export function defineHost<Own extends Settings>(description: HostDescription<Own>): Host {
  const { settings, switches, duplicates, catalog, budgetSettings, wording, ...given } = description;
  const switching = new Switching(description);
  const withSettings = (inventory: Inventory) => inventory as HostInventory<Own>;
  // The file that changes go to by default comes first.
  const turnOf = ({ layer }: SettingsFile) => (given.layers?.includes(layer) ? given.layers.indexOf(layer) : 99);
  return {
    options: [],
    abilities: {},
    ownSource: given.id,
    ...given,
    wording: { ...USUAL_WORDING, ...wording },
    settingsFiles: (env) =>
      settings
        .files(env)
        .toSorted((a, b) => turnOf(a) - turnOf(b))
        .map(({ path }) => path),
    resolve: (env, discovery) => switching.resolve(env, discovery),
    select: (inventory, context, earlier) => ({
      host: given.id,
      ...catalog(withSettings(inventory), context, earlier),
    }),
    suppose: (inventory, intent) => switching.simulate(inventory, intent),
    preview: (inventory, intent) => switching.preview(inventory, intent),
    plan: (env, discovery, intent) => switching.plan(env, discovery, intent),
    planRestore: (env, discovery, file, keys) => switching.planRestore(env, discovery, file, keys),
    checkWritable: (env, file) => switching.checkWritable(env, file),
    tuning: budgetSettings && {
      settings: (inventory) => budgetSettings.list(withSettings(inventory).own),
      toFit: ({ inventory, report }, context) =>
        budgetSettings.toFit({ inventory: withSettings(inventory), report }, context),
      suppose: (inventory, intent) => switching.simulate(inventory, intent),
    },
  };
}
