import { oncePer } from '../../collections.ts';
import type { Skill } from '../../model/skill.ts';
import type { Meter } from './budget.ts';
import { capped, characterCount, entryLine, rootLine } from './entry.ts';
import { type ListedRoot, type OwnSkill, ownOfSkill } from './own.ts';

/** What a skill's line holds whatever its root is called. Sizes are in the meter's terms. */
export interface Measured {
  description: string;
  characters: number;
  descriptionSize: number;
  /** With the line's end, and without the root and the description. */
  bareSize: number;
}

/** One way to write the paths: whole, or with an alias for each root. */
export interface Form {
  /** For each skill, what stands before the path below its root. */
  leads: readonly Lead[];
  rootLines: readonly string[];
  overhead: number;
}

export interface Lead {
  text: string;
  /** How much of the path below the root it stands for too. */
  skipped: number;
  /** What it adds to `bareSize`. */
  size: number;
}

const measuredFor = oncePer((_meter: Meter) => new WeakMap<OwnSkill, Measured>());

/** Once for each skill, since a what-if runs on every key. */
export function measure(skill: Skill, meter: Meter): Measured {
  const own = ownOfSkill(skill);
  const known = measuredFor(meter);
  let measured = known.get(own);
  if (!measured) {
    const description = capped(skill.description);

    const bareSize = meter.sizeOf(entryLine(skill.id, '', own.file)) + 1;
    measured = {
      description,
      characters: characterCount(description),
      descriptionSize: meter.sizeOf(description),
      bareSize,
    };
    known.set(own, measured);
  }
  return measured;
}

export const pathIn = (skill: Skill, { text, skipped }: Lead) => text + ownOfSkill(skill).file.slice(skipped);

export function absoluteForm(skills: readonly Skill[], roots: readonly ListedRoot[], meter: Meter): Form {
  const leads = roots.map(({ path }) => ({ text: `${path}/`, skipped: 0, size: meter.sizeOf(path) + 1 }));
  return { leads: skills.map((skill) => leads[ownOfSkill(skill).root] as Lead), rootLines: [], overhead: 0 };
}

/** The sizes of Codex's fixed text around the entries. Only what the aliased form adds is charged. */
const FRAME_SIZES = {
  namesOnly: { absolute: 437, aliased: 296 },
  descriptions: { absolute: 451, aliased: 310 },
};

export function aliasedForm(
  skills: readonly Skill[],
  roots: readonly ListedRoot[],
  meter: Meter,
  namesOnly: boolean,
): Form {
  const aliases = aliasedFolders(skills, roots).map((folder, index) => ({ folder: `${folder}/`, name: `r${index}` }));
  const rootLines = aliases.map(({ name, folder }) => rootLine(name, folder.slice(0, -1)));
  const frame = FRAME_SIZES[namesOnly ? 'namesOnly' : 'descriptions'];
  const tableSize = rootLines.reduce((sum, line) => sum + meter.sizeOf(line) + 1, 0);
  const overhead = Math.max(
    0,
    Math.ceil((frame.aliased + tableSize) / meter.per) - Math.ceil(frame.absolute / meter.per),
  );

  // The longest alias that a path starts with is used, and that may lie above its own root or within it.
  aliases.sort((a, b) => b.folder.length - a.folder.length);
  const choices = roots.map(({ path }) => {
    const root = `${path}/`;
    return aliases
      .filter(({ folder }) => root.startsWith(folder) || folder.startsWith(root))
      .map(({ name, folder }) => {
        const [text, within] = [`${name}/${root.slice(folder.length)}`, folder.slice(root.length)];
        return { text, within, skipped: within.length, size: meter.sizeOf(text) - meter.sizeOf(within) };
      });
  });
  const leads = skills.map((skill) => {
    const { root, file } = ownOfSkill(skill);
    return choices[root]?.find(({ within }) => file.startsWith(within)) as Lead;
  });
  return { leads, rootLines, overhead };
}

/** The roots in use. Plugins with a single skill share their marketplace's folder. */
function aliasedFolders(skills: readonly Skill[], roots: readonly ListedRoot[]): string[] {
  const counts = roots.map(() => 0);
  for (const skill of skills) (counts[ownOfSkill(skill).root] as number)++;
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
