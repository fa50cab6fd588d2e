import type { SwitchIntent } from '../../changes/plan.ts';
import { oncePer } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import type { Problem } from '../../model/problem.ts';
import { type Discovery, type FoundSkill, type Inventory, withPreference } from '../../model/skill.ts';
import { type InventoryOwn, ownOfDiscovery, ownOfInventory } from './own.ts';
import { LABEL } from './places.ts';
import { allOffIn, listersOf, readSettings, type Settings } from './settings.ts';
import { afterSwitch, namesOf } from './switches.ts';

const [ON, OFF] = [
  { enabled: true, pinned: false },
  { enabled: false, pinned: false },
];

/** Gemini CLI loads the lowest root first. A later skill of the same name takes the earlier one's place. */
const loadingOf = oncePer(({ skills }: Discovery) => {
  const winners = new Map<string, number>();
  const indexes = [...skills.keys()].reverse();
  for (const index of indexes) if (skills[index]?.valid) winners.set((skills[index] as FoundSkill).name, index);
  return { winners, order: [...new Set([...winners.values(), ...indexes])] };
});

const rivalInRoot = ({ ref }: FoundSkill): Problem => ({
  code: 'duplicate_id',
  severity: 'warning',
  field: 'name',
  message: `${ref} has the same name in the same root, and which of them ${LABEL} keeps is unpredictable.`,
});

function isEnabledBy(settings: Settings): (skill: FoundSkill) => boolean {
  if (allOffIn(settings)) return () => false;
  const hasLists = settings.layers.some(({ disabled }) => disabled.size > 0);
  return ({ name }) => !hasLists || listersOf(settings, name).length === 0;
}

export function resolve(env: Environment, discovery: Discovery): Inventory {
  const settings = readSettings(env);
  const isEnabled = isEnabledBy(settings);
  const { winners, order } = loadingOf(discovery);
  const skills = discovery.skills.map((found) => {
    const skill = withPreference(found, isEnabled(found) ? ON : OFF, false);
    const winner = found.valid ? discovery.skills[winners.get(found.name) as number] : undefined;
    if (!winner || winner === found) return skill;
    skill.shadowedBy = winner.ref;
    if (winner.scope === found.scope && winner.source === found.source)
      skill.issues = [...skill.issues, rivalInRoot(winner)];
    return skill;
  });
  const own: InventoryOwn = { ...ownOfDiscovery(discovery), settings, order };
  return {
    ...discovery,
    skills,
    own,
    reviews: [],
    state: settings.fault ?? { ok: true },
    configuresWindow: settings.model !== undefined,
    notes: [
      ...settings.insecure.map((file) => `${LABEL} passes over ${file}, since others than root can change it.`),
      ...own.notes,
    ],
  };
}

/** A switch belongs to a name, so it covers every copy. */
export function suppose(inventory: Inventory, intent: SwitchIntent): Inventory {
  if (intent.action !== 'enable' && intent.action !== 'disable') return inventory;
  const own = ownOfInventory(inventory);
  const refs = new Set(intent.refs);
  const settings = afterSwitch(own.settings, namesOf(inventory.skills.filter(({ ref }) => refs.has(ref))), intent);
  const isEnabled = isEnabledBy(settings);
  const skills = inventory.skills.map((skill) =>
    isEnabled(skill) === skill.enabled ? skill : { ...skill, enabled: !skill.enabled },
  );
  return { ...inventory, skills, own: { ...own, settings } };
}
