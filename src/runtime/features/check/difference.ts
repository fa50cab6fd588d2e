// What a change does to each agent: the same agents' views of two snapshots, side by side.
import path from 'node:path';
import { sentDescription } from '../../catalog/explain.ts';
import { type Row, rowsOf } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { readStart } from '../../disk/files.ts';
import type { NewPower, VerdictChange } from '../../model/check.ts';
import { groupBy } from '../../model/collections.ts';
import type { JobOptions } from '../../model/job.ts';
import { LIMITS } from '../../model/limits.ts';
import { type Audit, newSince, type Power } from '../../model/power.ts';
import type { HostId } from '../../model/row.ts';
import { realFileOf, SKILL_FILE, type Skill } from '../../model/skill.ts';
import { auditInstalled } from '../audit/audit.ts';
import { isProjectSkill } from './requirements.ts';
import { LINK_MARK, type Snapshot } from './snapshot.ts';

export interface Side {
  snapshot: Snapshot;
  views: readonly LibraryView[];
}

/** For each id, the copy that decides what the model gets. Bundled skills count, since a change can crowd them out. */
function decidingRows(view: LibraryView): Map<string, Row> {
  const rank = ({ skill, decision }: Row) => (decision?.fit ? 0 : !skill ? 3 : skill.shadowedBy ? 2 : 1);
  const copies = groupBy(
    rowsOf(view).filter((row) => row.skill || isProjectSkill(row)),
    ({ id }) => id,
  );
  return new Map(Array.from(copies, ([id, rows]) => [id, rows.sort((a, b) => rank(a) - rank(b))[0] as Row]));
}

export function compareVerdicts(before: LibraryView, after: LibraryView, { pathOf }: Snapshot) {
  const [earlier, later] = [decidingRows(before), decidingRows(after)];
  const changes: VerdictChange[] = [];
  const shortenedFurther: string[] = [];
  for (const id of [...new Set([...earlier.keys(), ...later.keys()])].sort()) {
    const [was, is] = [earlier.get(id), later.get(id)];
    const verdicts = { before: was?.verdict ?? 'not_seen', after: is?.verdict ?? 'not_seen' } as const;
    if (verdicts.before !== verdicts.after)
      changes.push({ host: after.host.id, id, ...verdicts, path: is?.path ? pathOf(is.path) : undefined });
    else if (is?.verdict === 'shortened' && sentLength(is) < sentLength(was as Row)) shortenedFurther.push(id);
  }
  return { changes, shortenedFurther };
}

const sentLength = (row: Row) => (row.skill && sentDescription(row)?.length) ?? 0;

const audit = (
  { views: [first, ...others] }: Side,
  job: JobOptions,
  isWanted?: Parameters<typeof auditInstalled>[2],
) => (first ? auditInstalled([first, ...others], job, isWanted) : []);

/**
 * Reading powers is slow, and most changes touch few skills. A skill is left out if it stands as it did, and its folder is
 * the same and holds no link. A change to anything but skills, such as settings, may bear on them all.
 */
function findTouched(before: Side, after: Side): Parameters<typeof auditInstalled>[2] {
  const folderOf = ({ snapshot }: Side, file: string) =>
    path.relative(snapshot.top, path.dirname(file)).replaceAll(path.sep, '/');
  const skillsOf = ({ views }: Side) =>
    views.flatMap(({ host, inventory }) =>
      inventory.skills.filter(({ bodiless }) => !bodiless).map((skill) => ({ host, skill })),
    );
  const standing = (side: Side, host: HostId, skill: Skill) =>
    [
      host,
      skill.ref,
      skill.id,
      folderOf(side, realFileOf(skill)),
      skill.valid,
      skill.enabled,
      skill.mode,
      skill.shadowedBy,
    ].join('\0');
  const folders = new Set(
    [before, after].flatMap((side) =>
      skillsOf(side).flatMap(({ skill }) =>
        [skill.path, realFileOf(skill)]
          .filter((file) => path.basename(file) === SKILL_FILE)
          .map((file) => folderOf(side, file)),
      ),
    ),
  );
  const [earlier, later] = [before.snapshot.entries, after.snapshot.entries];
  const startOf = ({ snapshot }: Side, file: string) =>
    readStart(path.join(snapshot.top, file), LIMITS.fileBytes).bytes;
  const touched = new Set<string>();
  for (const file of new Set([...earlier.keys(), ...later.keys()])) {
    const isLink = later.get(file)?.startsWith(LINK_MARK);
    const isSame =
      earlier.get(file) === later.get(file) && (isLink || startOf(before, file).equals(startOf(after, file)));
    if (isSame && !isLink) continue;
    const above = file
      .split('/')
      .map((_, at, names) => names.slice(0, at + 1).join('/'))
      .filter((folder) => folders.has(folder));
    if (above.length === 0 && !isSame) return undefined;
    for (const folder of above) touched.add(folder);
  }
  const known = new Set(skillsOf(before).map(({ host, skill }) => standing(before, host.id, skill)));
  return ({ agent, skill }) => {
    const folder = skill && folderOf(after, realFileOf(skill));
    return (
      !skill ||
      !folders.has(folder as string) ||
      touched.has(folder as string) ||
      !known.has(standing(after, agent.host.id, skill))
    );
  };
}

/** The two snapshots lie in different folders, which must not tell two powers apart. */
const withoutPlace = ({ snapshot: { clean } }: Side, power: Power): Power => ({
  ...power,
  file: clean(power.file),
  text: clean(power.text),
  detail: power.detail && clean(power.detail),
});

/** A power is new where the files lacked it, since a teammate's own settings may let it act, and where only now it is in effect. */
export async function findNewPowers(before: Side, after: Side, job: JobOptions): Promise<NewPower[]> {
  const powerful = (await audit(after, job, findTouched(before, after))).filter(({ powers }) => powers.length > 0);
  // A skill that has moved is known by its id, and one that has a new name by its path.
  const namesOf = ({ snapshot }: Side, { id, path: file }: Pick<Audit, 'id' | 'path'>) => [id, snapshot.pathOf(file)];
  const names = new Set(powerful.flatMap((each) => namesOf(after, each)));
  const earlier = await audit(
    before,
    job,
    ({ skill }) => !skill || namesOf(before, skill).some((name) => names.has(name)),
  );
  const powersByName = groupBy(
    earlier.flatMap((each) => namesOf(before, each).map((name) => ({ name, powers: each.powers }))),
    ({ name }) => name,
  );
  return powerful.flatMap((each) => {
    const had = namesOf(after, each).flatMap((name) => powersByName.get(name) ?? []);
    const isNew = newSince(had.flatMap(({ powers }) => powers.map((power) => withoutPlace(before, power))));
    return each.powers.flatMap((power): NewPower | [] => {
      const compared = withoutPlace(after, power);
      const agents = power.agents.filter((agent) => isNew(compared, agent)) as HostId[];
      const { kind, when, line, text, detail, cause } = power;
      const file = path.resolve(each.type === 'skill' ? path.dirname(each.path) : each.path, power.file);
      return agents.length > 0 || isNew(compared)
        ? { id: each.id, kind, when, path: after.snapshot.pathOf(file), line, text, detail, agents, cause }
        : [];
    });
  });
}
