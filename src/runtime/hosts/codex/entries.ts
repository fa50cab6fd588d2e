// The lines of Codex's catalog: their text, their size, and the two ways to write their paths. As in Codex, a character
// is a code point.
import { memoizeWeak } from '../../model/collections.ts';
import type { Skill } from '../../model/skill.ts';
import { characterCount } from '../../model/wording.ts';
import { type CatalogRoot, type CodexSkillData, skillDataOf } from './types.ts';

// The lines of the catalog. A character is a code point throughout.
export const LONGEST_NAME = 64;
export const LONGEST_DESCRIPTION = 1024;
const ELLIPSIS = '...';

export const isLongerThan = (text: string, most: number) => text.length > most && characterCount(text) > most;

const capDescription = (description: string) =>
  isLongerThan(description, LONGEST_DESCRIPTION)
    ? [...description].slice(0, LONGEST_DESCRIPTION - ELLIPSIS.length).join('') + ELLIPSIS
    : description;

export const entryLine = (name: string, description: string, file: string) =>
  `- ${name}: ${description}${description ? ' ' : ''}(file: ${file})`;

export const descriptionIn = (entry: string, { id }: { id: string }) =>
  entry.slice(`- ${id}: `.length, entry.lastIndexOf(' (file: '));

const rootLine = (alias: string, root: string) => `- \`${alias}\` = \`${root}\``;

/** Parses an `entryLine` into its name, description and file. */
export const ENTRY_LINE = /^- (.*?): (?:(.*) )?\(file: (.*)\)$/s;
/** Parses a `rootLine` into its alias and root. */
export const ROOT_LINE = /^- `(r\d+)` = `(.*)`$/s;

/** How the budget counts text. A line costs its size divided by `sizePerUnit`, rounded up. */
export interface Meter {
  unit: 'tokens' | 'chars';
  sizePerUnit: number;
  sizeOf(text: string): number;
  sizeOfCharacter(codePoint: number): number;
}

export const TOKENS: Meter = {
  unit: 'tokens',
  sizePerUnit: 4,
  sizeOf: (text) => Buffer.byteLength(text),
  sizeOfCharacter: (point) => (point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4),
};

export const CHARACTERS: Meter = {
  unit: 'chars',
  sizePerUnit: 1,
  sizeOf: characterCount,
  sizeOfCharacter: () => 1,
};

/** The parts of a skill's line that do not depend on how its root is written, with their sizes by a `Meter`. */
export interface MeasuredEntry {
  description: string;
  characters: number;
  descriptionSize: number;
  /** The size of the line with its line break, and without the root and the description. */
  bareSize: number;
}

/** One way to write the skills' paths: absolute, or with a short alias for each root. */
export interface PathLayout {
  /** For each skill, how its path starts. */
  prefixes: readonly PathPrefix[];
  /** The lines that define the aliases. */
  rootLines: readonly string[];
  /** What those lines take from the budget. */
  overhead: number;
}

/** The start of a skill's path: its root, or an alias. */
export interface PathPrefix {
  text: string;
  /** An alias may name a folder within the root. It then replaces this many characters of the path from the root. */
  skipped: number;
  /** What it adds to `bareSize`. */
  size: number;
}

const measuredFor = memoizeWeak((_meter: Meter) => new WeakMap<CodexSkillData, MeasuredEntry>());

/** Remembers each skill's sizes, since the catalog is packed again on each key. */
export function measure(skill: Skill, meter: Meter): MeasuredEntry {
  const data = skillDataOf(skill);
  const known = measuredFor(meter);
  let measured = known.get(data);
  if (!measured) {
    const description = capDescription(skill.description);
    const bareSize = meter.sizeOf(entryLine(skill.id, '', data.file)) + 1;
    measured = {
      description,
      characters: characterCount(description),
      descriptionSize: meter.sizeOf(description),
      bareSize,
    };
    known.set(data, measured);
  }
  return measured;
}

export const pathWithPrefix = (skill: Skill, { text, skipped }: PathPrefix) =>
  text + skillDataOf(skill).file.slice(skipped);

export function absoluteLayout(skills: readonly Skill[], roots: readonly CatalogRoot[], meter: Meter): PathLayout {
  const prefixes = roots.map(({ path }) => ({ text: `${path}/`, skipped: 0, size: meter.sizeOf(path) + 1 }));
  return {
    prefixes: skills.map((skill) => prefixes[skillDataOf(skill).root] as PathPrefix),
    rootLines: [],
    overhead: 0,
  };
}

/** The sizes of Codex's fixed text around the entries. The budget pays only for what aliases add to it. */
const FRAME_SIZES = {
  namesOnly: { absolute: 437, aliased: 296 },
  descriptions: { absolute: 451, aliased: 310 },
};

export function aliasedLayout(
  skills: readonly Skill[],
  roots: readonly CatalogRoot[],
  meter: Meter,
  namesOnly: boolean,
): PathLayout {
  const aliases = aliasedFolders(skills, roots).map((folder, index) => ({ folder: `${folder}/`, name: `r${index}` }));
  const rootLines = aliases.map(({ name, folder }) => rootLine(name, folder.slice(0, -1)));
  const frame = FRAME_SIZES[namesOnly ? 'namesOnly' : 'descriptions'];
  const tableSize = rootLines.reduce((sum, line) => sum + meter.sizeOf(line) + 1, 0);
  const overhead = Math.max(
    0,
    Math.ceil((frame.aliased + tableSize) / meter.sizePerUnit) - Math.ceil(frame.absolute / meter.sizePerUnit),
  );

  // Codex uses the longest aliased folder that a path starts with, which may lie above the skill's root or within it.
  aliases.sort((a, b) => b.folder.length - a.folder.length);
  const prefixesByRoot = roots.map(({ path }) => {
    const root = `${path}/`;
    return aliases
      .filter(({ folder }) => root.startsWith(folder) || folder.startsWith(root))
      .map(({ name, folder }) => {
        const [text, within] = [`${name}/${root.slice(folder.length)}`, folder.slice(root.length)];
        return { text, within, skipped: within.length, size: meter.sizeOf(text) - meter.sizeOf(within) };
      });
  });
  const prefixes = skills.map((skill) => {
    const { root, file } = skillDataOf(skill);
    return prefixesByRoot[root]?.find(({ within }) => file.startsWith(within)) as PathPrefix;
  });
  return { prefixes, rootLines, overhead };
}

/** The folders that get an alias: each root in use, or the marketplace's for a plugin with a single skill. */
function aliasedFolders(skills: readonly Skill[], roots: readonly CatalogRoot[]): string[] {
  const counts = roots.map(() => 0);
  for (const skill of skills) (counts[skillDataOf(skill).root] as number)++;
  const perPlugin = new Map<string | undefined, number>();
  for (const [index, { plugin }] of roots.entries())
    perPlugin.set(plugin, (perPlugin.get(plugin) ?? 0) + (counts[index] ?? 0));
  const folders = roots
    .filter((_, index) => counts[index])
    .map(({ path, market, plugin }) =>
      market && perPlugin.get(plugin) === 1 && path.startsWith(`${market}/`) ? market : path,
    );
  return [...new Set(folders)];
}
