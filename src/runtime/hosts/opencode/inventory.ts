import type { SwitchIntent } from '../../changes/plan.ts';
import { oncePer } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import type { Problem } from '../../model/problem.ts';
import { type Discovery, type Inventory, withPreference } from '../../model/skill.ts';
import { counted } from '../../wording.ts';
import { type Config, readConfig } from './config.ts';
import { contestsAmong } from './duplicates.ts';
import { type InventoryOwn, ownOfDiscovery } from './own.ts';
import { LABEL, readsProjectConfig } from './places.ts';
import { sharedRoots } from './roots.ts';
import { actionOn } from './rules.ts';

const [ON, OFF] = [
  { enabled: true, pinned: false },
  { enabled: false, pinned: false },
];

const CONTESTED: Problem = {
  code: 'duplicate_id',
  severity: 'warning',
  field: 'name',
  message: `Another file has the same name, and which of them ${LABEL} keeps is unpredictable.`,
};

const contestsIn = oncePer(({ skills }: Discovery) => contestsAmong(skills));

const orderOf = oncePer(({ skills }: Discovery) => {
  const { compare } = new Intl.Collator('en-US');
  return [...skills.keys()].sort((a, b) => compare(skills[a]?.name ?? '', skills[b]?.name ?? ''));
});

export function resolve(env: Environment, discovery: Discovery): Inventory {
  const { agentFiles, listed } = ownOfDiscovery(discovery);
  const config = readConfig(env, agentFiles);
  const contests = contestsIn(discovery);
  const skills = discovery.skills.map((found) => {
    const skill = withPreference(found, actionOn(config.rules, found.name) === 'deny' ? OFF : ON, false);
    const contest = found.valid ? contests.get(found.name) : undefined;
    if (contest && contest.counted !== found) skill.shadowedBy = contest.counted.ref;
    if (contest && contest.files > 1 && !found.bodiless) skill.issues = [...skill.issues, CONTESTED];
    return skill;
  });
  const contextWindow = config.contextWindow ?? (listed?.model === config.model ? listed?.contextWindow : undefined);
  const own: InventoryOwn = { config, contextWindow, contests, order: orderOf(discovery) };
  return {
    ...discovery,
    skills,
    own,
    reviews: [],
    state: config.sources.find(({ fault }) => fault)?.fault ?? { ok: true },
    configuresWindow: contextWindow !== undefined,
    notes: [...notesOn(env, config), ...ownOfDiscovery(discovery).notes],
  };
}

function notesOn(env: Environment, { skillUrls }: Config): string[] {
  const notes = sharedRoots(env).flatMap(({ name, removedBy }) =>
    removedBy ? `${removedBy} is set, so ${LABEL} reads no .${name}/skills folder.` : [],
  );
  if (!readsProjectConfig(env))
    notes.push(
      `OPENCODE_DISABLE_PROJECT_CONFIG is set, so ${LABEL} reads neither a project's config nor its .opencode folder.`,
    );
  if (skillUrls.length > 0) {
    const addresses = counted(skillUrls.length, 'address', 'addresses');
    notes.push(
      `${LABEL} also downloads skills from ${addresses} in skills.urls. skilltop neither lists nor counts those.`,
    );
  }
  return notes;
}

/** A switch belongs to a name, so it covers every copy. */
export function suppose(inventory: Inventory, { action, refs }: SwitchIntent): Inventory {
  if (action !== 'enable' && action !== 'disable') return inventory;
  const wanted = new Set(refs);
  const names = new Set(inventory.skills.filter(({ ref }) => wanted.has(ref)).map(({ name }) => name));
  const enabled = action === 'enable';
  return {
    ...inventory,
    skills: inventory.skills.map((skill) => (names.has(skill.name) ? { ...skill, enabled } : skill)),
  };
}
