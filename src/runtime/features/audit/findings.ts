// Reads the files of one skill or plugin, and finds its powers by the rules of every agent. No setting bears on this.
import { childPath, readStart, tryStat } from '../../disk/files.ts';
import { HOSTS } from '../../hosts/index.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import { type FoundPower, type PowerSource, powerKey, type Unread } from '../../model/power.ts';
import { errorCode } from '../../model/result.ts';
import type { SkillFiles, SkillFolder } from '../../scan/skill-files.ts';

export interface Findings {
  /** `by` names the agents whose rules found it. It is absent for a power that is the same for every agent. */
  powers: (FoundPower & { by?: string[] })[];
  unread: Unread[];
}

export async function readFindings(place: SkillFolder, listing: SkillFiles, isSkill: boolean): Promise<Findings> {
  const unread = [...listing.unread];
  const source: PowerSource = {
    folder: place.folder,
    main: isSkill ? place.main : undefined,
    names: listing.files.map(({ name }) => name),
    read(name) {
      const file = childPath(place.folder, name);
      if ((place.isLone && name !== place.main) || !tryStat(file)?.isFile()) return undefined;
      try {
        const { bytes, whole } = readStart(file, LIMITS.readerBytes);
        if (!whole) unread.push({ file: name, reason: `only its first ${describeBytes(LIMITS.readerBytes)} are read` });
        return bytes;
      } catch (error) {
        unread.push({ file: name, reason: `it cannot be read (${errorCode(error)})` });
        return undefined;
      }
    },
  };
  const powers = new Map<string, Findings['powers'][number]>();
  for (const host of HOSTS) {
    for (const power of (await (await host.powers?.())?.find(source)) ?? []) {
      const key = powerKey(power) + power.line;
      powers.set(key, { ...power, by: [...(powers.get(key)?.by ?? []), host.id] });
    }
  }
  return { powers: [...powers.values()], unread };
}
