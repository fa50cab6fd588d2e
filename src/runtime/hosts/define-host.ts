import type { Host, HostOutline } from '../model/host.ts';
import { type Inventory, type Metadata, realFileOf } from '../model/skill.ts';
import { createDiscovery, type DiscoveryDescription, type HostRoot } from '../scan/discovery.ts';
import { followsFolderLinks } from '../scan/walk.ts';
import type { Settings, SettingsFile } from '../settings/store.ts';
import type { Catalog, HostInventory, SwitchingDescription } from './description.ts';
import { Switching } from './switching.ts';

/** The fields that go from a description to its `Host` unchanged. The shared code works out the rest. */
type PassedThrough = HostOutline &
  Partial<Pick<Host, 'ownSource' | 'signs' | 'checkedAgainst' | 'estimated' | 'serverEnvironment'>> &
  Pick<Host, 'models' | 'modelIsUnknown' | 'knowsModel' | 'defaultWindow' | 'ignoresWindow'> &
  Pick<
    Host,
    | 'findsNestedRoots'
    | 'hasOwnWorkspace'
    | 'sendsNamesOnly'
    | 'sendsSummaries'
    | 'descriptionIn'
    | 'powers'
    | 'loading'
    | 'setupChecks'
  > &
  Pick<Host, 'narrow' | 'packingOrder' | 'agreement' | 'uses' | 'runTrace' | 'readProjects' | 'managed'>;

interface HostDescription<HostSettings extends Settings, RootType extends HostRoot, Reading extends Metadata>
  extends PassedThrough,
    DiscoveryDescription<RootType, Reading>,
    SwitchingDescription<HostSettings> {
  catalog: Catalog<NoInfer<HostSettings>>;
  wording?: Partial<Host['wording']>;
}

const USUAL_WORDING: Host['wording'] = {
  budgetRule: 'No budget. Every enabled skill is sent whole',
  whenOmitted: 'It still loads by name.',
  toUnshadow: 'give it a name of its own',
};

/** Builds a host from its description. docs/adding-a-host.md walks through one. */
export function defineHost<
  HostSettings extends Settings,
  RootType extends HostRoot = HostRoot,
  Reading extends Metadata = Metadata,
>(description: HostDescription<HostSettings, RootType, Reading>): Host {
  const { id, label, settings, switches, catalog, budgetSettings, layers = settings.layers ?? [] } = description;
  const abilities = { ...description.abilities, links: followsFolderLinks(description.walk) };
  const offered = { abilities, layers: layers.length > 0 ? layers : undefined };
  const switching = new Switching({ ...description, ...offered });
  const withSettings = (inventory: Inventory) => inventory as HostInventory<HostSettings>;
  // The file that changes go to by default comes first, and those that skilltop never writes come last.
  const rankOf = ({ layer }: SettingsFile) => (layers.includes(layer) ? layers.indexOf(layer) : layers.length);
  return {
    shortName: id,
    ownSource: id,
    signs: [`.${id}`],
    ...description,
    ...createDiscovery(label, description),
    ...offered,
    keepsSwitchesInProject: switches.staysInProject,
    wording: { ...USUAL_WORDING, ...description.wording },
    settingsFiles: (env) =>
      settings
        .files(env)
        .toSorted((a, b) => rankOf(a) - rankOf(b))
        .map(({ path }) => path),
    resolve: (env, discovery) => switching.resolve(env, discovery),
    select: (inventory, context, earlier) => ({
      host: id,
      ...catalog(withSettings(inventory), context, earlier),
    }),
    switchKeyOf: (skill) => switches.covers?.keyOf(skill) ?? (realFileOf(skill) || skill.ref),
    simulate: (inventory, intent) => switching.simulate(inventory, intent),
    preview: (inventory, intent) => switching.preview(inventory, intent),
    plan: (env, discovery, intent) => switching.plan(env, discovery, intent),
    planRestore: (env, discovery, file, keys) => switching.planRestore(env, discovery, file, keys),
    checkWritable: (env, file) => switching.checkWritable(env, file),
    budgetSettings: budgetSettings && {
      list: (inventory) => budgetSettings.list(withSettings(inventory).settings),
      toFit:
        budgetSettings.toFit &&
        (({ inventory, report }, context) =>
          budgetSettings.toFit?.({ inventory: withSettings(inventory), report }, context)),
      simulate: (inventory, intent) => switching.simulate(inventory, intent),
    },
  };
}
