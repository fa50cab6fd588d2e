// The compact catalog, which skilltop's server sends for any host: one line for each skill, with a short address.
import { digestOf } from '../disk/files.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { Overhead } from '../model/report.ts';
import type { FoundSkill } from '../model/skill.ts';

const KEY_LENGTH = 8;
const SCHEME = 'skill://';

/** A digest of where the copy lies, so that an address never falls to another copy of the same name. */
export const sourceKey = ({ path }: FoundSkill) => digestOf(Buffer.from(path)).slice(-KEY_LENGTH);

// A lone surrogate would make the encoder throw.
const encoded = (id: string) => (/^[\w.-]*$/.test(id) ? id : encodeURIComponent(Buffer.from(id).toString()));

export const addressOf = (skill: FoundSkill) => `${SCHEME}${encoded(skill.id)}@${sourceKey(skill)}`;

/** Without the digest, which is slow to make for thousands of skills. */
const addressLength = ({ id }: FoundSkill) => SCHEME.length + encoded(id).length + 1 + KEY_LENGTH;

/** `file` is empty for the SKILL.md itself. */
export function parseAddress(address: string): { id: string; key: string; file: string } | undefined {
  const [, id, key, file = ''] = /^skill:\/\/([^@/]+)@([0-9a-f]+)(?:\/(.*))?$/s.exec(address) ?? [];
  try {
    return id && key ? { id: decodeURIComponent(id), key, file: decodeURIComponent(file) } : undefined;
  } catch {
    return undefined;
  }
}

const DEFAULT_WINDOW = 200_000;
const SHARE_OF_WINDOW = 0.02;
const CHARS_PER_TOKEN = 4;
const LONGEST_PURPOSE = 160;
const ELLIPSIS = '...';
const BEFORE_PURPOSE = ': ';

export const compactBudget = (contextWindow: number | undefined) =>
  Math.floor((contextWindow && contextWindow > 0 ? contextWindow : DEFAULT_WINDOW) * SHARE_OF_WINDOW * CHARS_PER_TOKEN);

/** At most `length` long, and never half a character. Empty if nothing of the text would be left. */
function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.slice(0, Math.max(length - ELLIPSIS.length, 0)).replace(/[\uD800-\uDBFF]$/, '');
  return start && start + ELLIPSIS;
}

/** The first sentence of the description's first line. */
export function purposeOf(description: string): string {
  const line = /^[^\n\r\u2028\u2029]*/.exec(description.trimStart().slice(0, 2 * LONGEST_PURPOSE))?.[0] ?? '';
  const end = line.search(/(?<=[.!?])(?:\s|$)/);
  return shortened((end < 0 ? line : line.slice(0, end)).replace(/\p{Cc}/gu, ' ').trimEnd(), LONGEST_PURPOSE);
}

// A fingerprint belongs to one copy as it was read, and outlives the skill objects that each change makes anew.
const derived = memoizeWeak<object, { purpose?: string; address?: string }>(() => ({}));

function knownPurpose({ fingerprint, description }: FoundSkill): string {
  const known = derived(fingerprint);
  known.purpose ??= purposeOf(description);
  return known.purpose;
}

function knownAddress(skill: FoundSkill): string {
  const known = derived(skill.fingerprint);
  known.address ??= addressOf(skill);
  return known.address;
}

export interface Candidate {
  /** The canonical name, by which the model loads it. */
  name: string;
  skill: FoundSkill;
}

interface CompactEntry {
  fit: 'full' | 'shortened' | 'name_only';
  /** The line and its line break. */
  cost: number;
  text: string;
}

export interface CompactCatalog {
  /** One for each candidate, and absent for one that is left out. */
  entries: (CompactEntry | undefined)[];
  note?: Overhead;
  used: number;
}

// A line break in a folder's name would otherwise start an entry of its own.
const bareLine = (name: string, address: string) => `- ${name.replace(/[\p{Cc}\u2028\u2029]/gu, ' ')} (${address})`;
const FRAME_COST = bareLine('', '').length + 1;

/** What the entry costs without its purpose. */
const bareCost = ({ name, skill }: Candidate) => FRAME_COST + name.length + addressLength(skill);

function entryOf(candidate: Candidate, purpose: string): CompactEntry {
  const text = bareLine(candidate.name, knownAddress(candidate.skill)) + (purpose && BEFORE_PURPOSE + purpose);
  const fit = purpose === knownPurpose(candidate.skill) ? 'full' : purpose ? 'shortened' : 'name_only';
  return { fit, cost: text.length + 1, text };
}

function omissionNote(count: number): Overhead {
  const text = `${count} more did not fit. Find them with a ListSkills query.`;
  return { label: 'omission note', position: 'after', cost: text.length + 1, text, isParaphrase: true };
}

/** Descriptions shrink before entries disappear. */
export function fitCompact(candidates: readonly Candidate[], budget: number): CompactCatalog {
  const costs = candidates.map(bareCost);
  let used = costs.reduce((sum, cost) => sum + cost, 0);
  if (used > budget) return namesThatFit(candidates, costs, budget);

  let exhausted = false;
  const entries = candidates.map((candidate) => {
    const whole = knownPurpose(candidate.skill);
    const purpose = exhausted ? '' : shortened(whole, budget - used - BEFORE_PURPOSE.length);
    exhausted ||= purpose !== whole;
    if (purpose) used += BEFORE_PURPOSE.length + purpose.length;
    return entryOf(candidate, purpose);
  });
  return { entries, used };
}

/** A name that does not fit is skipped, and a shorter one after it may still get in. */
function namesThatFit(candidates: readonly Candidate[], costs: readonly number[], budget: number): CompactCatalog {
  const room = budget - omissionNote(candidates.length).cost;
  let used = 0;
  let omitted = 0;
  const entries = candidates.map((candidate, index) => {
    const cost = costs[index] ?? 0;
    if (used + cost > room) {
      omitted++;
      return undefined;
    }
    used += cost;
    return entryOf(candidate, '');
  });
  const note = omissionNote(omitted);
  return used + note.cost <= budget ? { entries, note, used: used + note.cost } : { entries, used };
}

export const compactText = ({ entries, note }: CompactCatalog) =>
  [...entries, note].flatMap((part) => part?.text ?? []).join('\n');
