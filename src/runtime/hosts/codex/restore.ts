import { restoreKeys } from '../../changes/keys.ts';
import type { KeyChange, PlannedEdit } from '../../changes/plan.ts';
import { groupBy } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import type { Discovery } from '../../model/skill.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { editConfig, type Journalled, journalledOf, selectorOf } from './config-edit.ts';
import { readConfig } from './layers.ts';
import type { RuleChanges } from './rule-changes.ts';
import { decidingRuleIn, type Rule, rulesIn } from './rules.ts';
import { writable } from './writable.ts';

/** Codex's own menu may leave a rule that enables. */
const meansOn = (rules: unknown) => Array.isArray(rules) && rules.at(-1) === true;

export function planRestore(
  env: Environment,
  discovery: Discovery,
  file: string,
  keys: readonly KeyChange[],
): Result<PlannedEdit> {
  const config = readConfig(env);
  const written = config.layers.find((layer) => layer.path === file);
  // A change is taken back also from a project that has lost its trust since.
  const layer = writable(env, config, written && { ...written, applies: !written.unreadable || written.applies });
  if (!layer.ok) return layer;
  const restored = restoreKeys(journalledOf(env, layer.value), keys, meansOn);
  if (!restored.ok) return restored;

  const rules = rulesIn(env, layer.value);
  const changes = changesToRestore(rules, restored.value['skills.config']);
  // A rule by name comes back at the end, where it would overrule what has been decided for one copy.
  const deciding = decidingRuleIn(rules);
  const returning = new Map(
    changes.added.filter(({ by }) => by === 'name').map((rule) => [rule.written.trim(), rule.enabled]),
  );
  const overruled = discovery.skills.find(
    (skill) => returning.has(skill.id) && rules[deciding(skill)]?.enabled === !returning.get(skill.id),
  );
  if (overruled) return refuse('conflict', `${overruled.ref} has a rule of its own now`);

  const values = Object.fromEntries(
    keys
      .filter(({ path }) => path[0] === 'settings')
      .map(({ path: [, key = ''] }) => [key, restored.value.settings[key] ?? null]),
  );
  const edited = editConfig(env, layer.value, { rules: changes, values });
  return edited.ok ? ok(edited.value.edit) : edited;
}

function changesToRestore(rules: readonly Rule[], wanted: Journalled['skills.config']): RuleChanges {
  const changes = { flipped: new Set<number>(), removed: new Set<number>(), added: [] as Rule[] };
  const places = groupBy(rules.keys(), (index) => selectorOf(rules[index] as Rule));
  for (const [selector, indexes] of places) {
    indexes.forEach((index, nth) => {
      const enabled = wanted[selector]?.[nth];
      if (enabled === undefined) changes.removed.add(index);
      else if (enabled !== rules[index]?.enabled) changes.flipped.add(index);
    });
  }
  for (const [selector, values] of Object.entries(wanted)) {
    const [by, written] = [
      selector.startsWith('name ') ? 'name' : 'path',
      selector.slice(selector.indexOf(' ') + 1),
    ] as const;
    for (const enabled of values.slice(places.get(selector)?.length ?? 0))
      changes.added.push({ by, written, subject: written, enabled });
  }
  return changes;
}
