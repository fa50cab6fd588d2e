import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { realOrSame } from '../../files.ts';
import { valueAt } from '../../key-path.ts';
import { type FoundSkill, realFileOf } from '../../model/skill.ts';
import type { ConfigFile } from './config-file.ts';
import { isTable } from './toml.ts';

export const RULES_KEY = ['skills', 'config'] as const;

/** An entry of `skills.config`. */
export interface Rule {
  /** Codex passes over an entry with both a name and a path, or with neither. */
  by: 'name' | 'path' | undefined;
  written: string;
  /** What it is compared with: a name, or a real path. */
  subject: string;
  enabled: boolean;
}

/** One for each entry, in the file's order. `isReal` spares a look at the disk for paths that are known. */
export function rulesIn(env: Environment, file: ConfigFile, isReal = (_path: string) => false): Rule[] {
  const entries = valueAt(file.table, RULES_KEY);
  return (Array.isArray(entries) ? entries : []).map((entry): Rule => {
    const { name, path: written, enabled: value } = isTable(entry) ? entry : {};
    const enabled = value !== false;
    if (typeof name === 'string' && written === undefined)
      return { by: 'name', written: name, subject: name.trim(), enabled };
    if (typeof written !== 'string' || name !== undefined) return { by: undefined, written: '', subject: '', enabled };
    const absolute = () =>
      path.resolve(
        path.dirname(file.path),
        written.replace(/^~(?=$|[\\/])/, () => env.home),
      );
    return { by: 'path', written, subject: isReal(written) ? written : realOrSame(absolute()), enabled };
  });
}

/** Gives the index of the last rule that matches a skill, which is the one that counts, or -1. */
export function decidingRuleIn(rules: readonly Rule[]): (skill: FoundSkill) => number {
  const last = { name: new Map<string, number>(), path: new Map<string, number>() };
  for (const [index, { by, subject }] of rules.entries()) if (by) last[by].set(subject, index);
  return (skill) => Math.max(last.name.get(skill.id) ?? -1, last.path.get(realFileOf(skill)) ?? -1);
}

export function allowedBy(rules: readonly Rule[]): (skill: FoundSkill) => boolean {
  const deciding = decidingRuleIn(rules);
  return (skill) => rules[deciding(skill)]?.enabled ?? true;
}
