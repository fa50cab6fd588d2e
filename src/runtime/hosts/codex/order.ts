import { type FoundSkill, realFileOf } from '../../model/skill.ts';

const SCOPE_RANKS: Record<string, number> = { system: 0, admin: 1, project: 2, user: 3, plugin: 3 };

// Only here does the order of UTF-16 differ from that of UTF-8.
const SURROGATE = /[\uD800-\uDFFF]/;

function byBytes(a: string, b: string): number {
  if (a === b) return 0;
  if (SURROGATE.test(a) || SURROGATE.test(b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : 1;
}

export const byCatalogOrder = (a: FoundSkill, b: FoundSkill) =>
  (SCOPE_RANKS[a.scope] ?? 0) - (SCOPE_RANKS[b.scope] ?? 0) ||
  byBytes(a.id, b.id) ||
  byBytes(realFileOf(a), realFileOf(b));
