// Picks the pairs to report from the links between skills. Each skill adds at most one, however many are alike.

import path from 'node:path';
import { groupBy } from '../../model/collections.ts';
import { isInside } from '../../model/environment.ts';
import { MISNAMED_SKILL_FILE } from '../../model/skill.ts';
import { foldText } from '../../model/wording.ts';
import type { Candidate, Links, Pair } from './types.ts';

/** Gives the folder of a SKILL.md, and otherwise the file without its extension. It runs for every skill, even when warm. */
const NAME = /[\\/](?:([^\\/]*)[\\/]skill\.md|([^\\/]*?)(?:\.md)?)$/i;

export const isSkillFile = (file: string) => MISNAMED_SKILL_FILE.test(path.basename(file));

/** A backup keeps the name in its frontmatter, so only its folder tells it from the original. A command has no folder. */
export function nameOf(file: string): string {
  const [, folder, command = ''] = NAME.exec(file) ?? [];
  return foldText(folder ?? command);
}

const BACKUP_WORD = 'old|bak|bkp|backup|orig|original|prev|previous|deprecated|archived?|tmp|temp|save';
const CERTAIN_BACKUP = new RegExp(
  String.raw`(?:[-_. ]+\(?(?:${BACKUP_WORD})| (?:- )?\(?copy| \(\d)[-_. \d]*\)?$|~$|^(?:old|backup|copy[-_ ]of)[-_. ]`,
);
/** These are also how skills of their own are named, as with ad-copy or oauth-2. */
const LIKELY_BACKUP = /[-_. ]+(?:copy|new|legacy|final|v?\d)[-_. \d]*$/;

/** The name that this one would be a backup of. */
export function originalOf(name: string): { name: string; isCertain: boolean } | undefined {
  const isCertain = CERTAIN_BACKUP.test(name);
  const original = name.replace(isCertain ? CERTAIN_BACKUP : LIKELY_BACKUP, '');
  return original === name ? undefined : { name: original, isCertain };
}

interface PairRules<Skill> {
  /** Whether it is in use, and so may be one of a pair. */
  counts(skill: Skill): boolean;
  /** The higher, the more reason there is to keep it. */
  claim?(skill: Skill): number;
  /** The two are not to be reported, however alike they are. */
  areExempt(a: Skill, b: Skill): boolean;
  /** Whoever ships both is taken to mean two skills, so those must be more alike than others. */
  sharedSource(a: Skill, b: Skill): keyof typeof LEAST_PERCENT | undefined;
}

const LEAST_PERCENT = { plugin: 75, collection: 55 };

const isBackup = ({ name }: Candidate) => CERTAIN_BACKUP.test(name);

/** A link and its target are one skill. */
const distinctFiles = <Skill extends Candidate>(skills: readonly Skill[]) =>
  Array.from(groupBy(skills, ({ fingerprint }) => fingerprint.join()).values(), ([first]) => first as Skill);

/** A skill inside another is a part of it. */
function areNested({ realPath: a }: Candidate, { realPath: b }: Candidate): boolean {
  const holds = (outer: string, inner: string) => isSkillFile(outer) && isInside(path.dirname(outer), inner);
  return holds(a, b) || holds(b, a);
}

/** The most alike come first. */
export function pickPairs<Skill extends Candidate>(
  skills: readonly Skill[],
  { textOf, links }: Links,
  { counts, claim, areExempt, sharedSource }: PairRules<Skill>,
): Pair<Skill>[] {
  const byClaim = (a: Skill, b: Skill) =>
    Number(isBackup(a)) - Number(isBackup(b)) || (claim?.(b) ?? 0) - (claim?.(a) ?? 0) || a.name.length - b.name.length;
  const pairs: Pair<Skill>[] = [];
  /** Of each set of equal skills, the one that stands for all. */
  const keepers = new Map<number, Skill>();
  const counting = [...skills.keys()].filter((index) => counts(skills[index] as Skill));
  for (const [text, indexes] of groupBy(counting, (index) => textOf[index] as number)) {
    const equal = indexes.map((index) => skills[index] as Skill).sort(byClaim);
    const [kept, ...copies] = (equal.length > 1 ? distinctFiles(equal) : equal) as [Skill, ...Skill[]];
    keepers.set(text, kept);
    for (const spare of copies)
      if (!areExempt(spare, kept)) pairs.push({ spare, kept, kind: 'equal', percent: 100, sharedWords: [] });
  }

  const names = new Set(Array.from(keepers.values(), ({ name }) => name));
  /** Whether it may be paired with the other. A backup is tied to its original alone, which stands for it elsewhere. */
  function isFreeFor({ name }: Skill, other: Skill): boolean {
    const original = originalOf(name);
    return !original?.isCertain || original.name === other.name || !names.has(original.name);
  }
  const bestLink = (text: number) =>
    links[text]?.find(([otherText]) => {
      const [own, other] = [keepers.get(text), keepers.get(otherText)];
      return (
        own &&
        other &&
        isFreeFor(own, other) &&
        isFreeFor(other, own) &&
        !areNested(own, other) &&
        !areExempt(own, other)
      );
    });
  const partners = new Map<number, number>();
  for (const [text, own] of keepers) {
    const link = links[text]?.some(([, , strength]) => strength) && bestLink(text);
    const [other = 0, percent = 0, strength, sharedWords = []] = link || [];
    if (!strength || partners.get(other) === text) continue;
    if (strength === 'near' && bestLink(other)?.[0] !== text) continue;
    const [kept, spare] = [keepers.get(other) as Skill, own].sort(byClaim) as [Skill, Skill];
    const source = strength === 'near' || strength === 'close' ? sharedSource(kept, spare) : undefined;
    if (source && percent < LEAST_PERCENT[source]) continue;
    partners.set(text, other);
    const isItsBackup = isBackup(spare) && originalOf(spare.name)?.name === kept.name;
    pairs.push({ spare, kept, kind: isItsBackup ? 'backup' : 'similar', percent, sharedWords });
  }
  return pairs.sort((a, b) => b.percent - a.percent);
}
