// How a skill differs from its accepted version: in its files, and in its powers.
import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import type { Entry } from '../../changes/accepted.ts';
import { differingNames, listSubject, readSnapshot, type Snapshot } from '../../changes/snapshots.ts';
import { readStart } from '../../disk/files.ts';
import { memoizeWeak } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { ChangeKind } from '../../model/filter.ts';
import { LIMITS } from '../../model/limits.ts';
import { type FoundPower, newSince, type Power } from '../../model/power.ts';
import { hideSecrets } from '../../model/secrets.ts';
import { type Departed, IN_RECORDS, snapshotOf, type Tracked } from './tracked.ts';

/** A skill, or a plugin's own files, that appeared, changed or left. */
export interface SkillChange {
  id: string;
  ref: string;
  kind: ChangeKind;
  type: 'skill' | 'plugin';
  path: string;
  /** The plugin that it is, or lies in. */
  plugin?: { key: string; name: string; version?: string; enabled?: boolean };
  /** Those that differ, by their paths from its folder. A dot stands for a link to the whole skill. */
  files: string[];
  newPowers: Power[];
  /** Names both versions, so that accepting can tell whether it has changed again. */
  stamp: string;
}

export interface Change extends SkillChange {
  /** Absent once it has left. */
  tracked?: Tracked;
  /** The digests of the accepted and the present snapshot. */
  before?: string;
  after?: string;
  /** Where its files were when they were accepted, if a link now leads elsewhere. */
  formerPlace?: string;
  /** What accepting it does to the record. */
  entries: [place: string, entry: Entry | undefined][];
}

const summarizePlugin = (plugin: SkillChange['plugin']) =>
  plugin && { key: plugin.key, name: plugin.name, version: plugin.version, enabled: plugin.enabled };

const withoutSecrets = <Found extends FoundPower>(power: Found) => ({ ...power, text: hideSecrets(power.text).text });

/** The powers that the accepted files had. Where a file's text was not kept, the file itself serves if it is unchanged. */
async function findEarlierPowers({ subject, skill, entry }: Tracked, accepted: Snapshot, changed: ReadonlySet<string>) {
  function read(name: string) {
    const text = accepted.get(name)?.text;
    if (text !== undefined) return { bytes: Buffer.from(text), isText: true };
    try {
      const { bytes } = readStart(path.join(subject.folder, name), LIMITS.readerBytes);
      // A changed file still shows whether it is a program.
      return changed.has(name) ? { bytes: bytes.subarray(0, 4), isText: false } : { bytes, isText: true };
    } catch {
      return undefined;
    }
  }
  const files = Array.from(accepted, ([name, { isExecutable = false }]) => ({
    name,
    isExecutable,
    fingerprint: [0, 0, 0, 0] as const,
  }));
  const earlier = { ...subject, isSkill: skill !== undefined, pluginFor: entry.plugin ? [entry.plugin.host] : [] };
  const { readFindings } = await import('../audit/findings.ts');
  const { common, byHost } = (await readFindings(earlier, { files, folders: [], unread: [] }, true, read)).findings;
  const ruled = Object.values(byHost).flat();
  const downloads = ruled.flatMap(({ when, file, downloads = [] }) =>
    downloads.map((text): FoundPower => ({ kind: 'remote_code', when, file, text })),
  );
  return [...common, ...ruled, ...downloads];
}

async function findNewPowers(each: Tracked, powers: Power[], accepted: Snapshot, files: readonly string[]) {
  if (powers.length === 0) return [];
  const earlier = await findEarlierPowers(each, accepted, new Set(files));
  const isNew = newSince(earlier.map(withoutSecrets));
  const inRecords = accepted.get(IN_RECORDS)?.text;
  return powers.filter((power) => isNew(power) && !inRecords?.includes(`: ${power.text}\n`));
}

/** A survey that is compared again, as after each accept, reads no file twice. */
const differencesOf = memoizeWeak((_: Tracked) => new Map<string, Pick<Change, 'files' | 'newPowers'>>());

export async function describeChange(
  { env }: LibraryView,
  each: Tracked,
  after: string,
  found: readonly Power[],
  before: string | undefined,
  formerPlace: string,
): Promise<Change> {
  const { id, ref, path, skill, plugin, place, link, entry } = each;
  const isRelinked = before !== undefined && formerPlace !== place;
  const stamp = `${before ?? ''}>${after}`;
  async function compare() {
    const powers = found.map(withoutSecrets);
    const accepted = before === undefined ? undefined : readSnapshot(env, before);
    if (!accepted) return { files: listSubject(each.subject).names, newPowers: powers };
    const files = differingNames(snapshotOf(each, false), accepted);
    return {
      files: isRelinked ? ['.', ...files] : files,
      newPowers: await findNewPowers(each, powers, accepted, files),
    };
  }
  const difference = differencesOf(each).get(stamp) ?? (await compare());
  differencesOf(each).set(stamp, difference);
  const entries: Change['entries'] = [[place, { ...entry, snapshot: after }]];
  if (link) entries.push([link, { id, to: place }]);
  return {
    ...{ id, ref, path, stamp, before, after, entries, ...difference },
    kind: before === undefined ? 'added' : 'edited',
    type: skill ? 'skill' : 'plugin',
    plugin: summarizePlugin(plugin),
    tracked: each,
    formerPlace: isRelinked ? formerPlace : undefined,
  };
}

export const describeDeparture = (env: Environment, { snapshot, places, plugin, ...rest }: Departed): Change => ({
  ...rest,
  kind: 'removed',
  type: rest.ref === `plugin:${plugin?.key}` ? 'plugin' : 'skill',
  plugin: summarizePlugin(plugin),
  files: [...(readSnapshot(env, snapshot)?.keys() ?? [])],
  newPowers: [],
  stamp: `${snapshot}>`,
  before: snapshot,
  entries: places.map((place) => [place, undefined]),
});
