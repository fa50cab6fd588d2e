// Plans that bring skill files in: a new skill, an installed copy, and an update of a managed one.

import fs from 'node:fs';
import path from 'node:path';
import { copiesOf } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { type ReadStart, readStart, tryStat } from '../../disk/files.ts';
import { shortPath } from '../../model/environment.ts';
import type { Host, ManagedSources } from '../../model/host.ts';
import { type Content, nameTargets, type Plan, type PlannedEdit, type PlannedMove } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { type FoundSkill, firstError, SKILL_FILE } from '../../model/skill.ts';
import { formatNumber, listed, listedInFull } from '../../model/wording.ts';
import { planFolderCopy } from './folder-contents.ts';
import { chooseRoot, nameOfRoot, type RootChoice } from './locations.ts';

const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1024;
const PORTABLE_NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/;

/** A single name, neither hidden nor with control characters, so that it cannot lead out of its root. */
const isFolderName = (name: string) => /^[^./\\\p{C}][^/\\\p{C}]*$/u.test(name) && Buffer.byteLength(name) <= 255;

/** Refuses a file that the agent would skip, and otherwise returns the name that it reads there. */
export async function checkReadable(
  host: Host,
  file: string,
  label: string,
  read: ReadStart = readStart,
): Promise<Result<string>> {
  const metadata = (await host.reader()).readMetadata(file, read);
  const error = firstError(metadata);
  return error
    ? refuse('invalid', `${host.label} would skip ${label}. Line ${error.line ?? 1}: ${error.message}`)
    : ok(metadata.name);
}

/** Looks for both the folder's name and the name in the file, since agents differ in which of them counts. */
function withNameClashNote(view: LibraryView, name: string, plan: Result<Plan>): Result<Plan> {
  if (!plan.ok) return plan;
  const refs = [...new Set([plan.value.subject, name].flatMap((id) => copiesOf(view, id).map(({ key }) => key)))];
  return refs.length > 0
    ? ok({ ...plan.value, notes: [`${view.host.label} has that name already, as ${listedInFull(refs)}.`] })
    : plan;
}

function planCreation(
  view: LibraryView,
  action: string,
  name: string,
  choice: RootChoice,
  content: Content,
): Result<Plan> {
  const root = chooseRoot(view, choice);
  if (!root.ok) return root;
  return ok({
    action,
    subject: name,
    refs: [`${nameOfRoot(root.value)}:${name}`],
    notes: [],
    edits: [],
    moves: [{ kind: 'create', path: path.join(root.value.path, name), content }],
  });
}

const isPlainText = (text: string) =>
  /^[a-z][\w ,.-]*[\w.]$/i.test(text) && !/^(true|false|null|yes|no|on|off)$|---/i.test(text);

/** Quotes any text that some agent could misread, and escapes runs of dashes, at which some end the frontmatter. */
const yamlScalar = (text: string) => (isPlainText(text) ? text : JSON.stringify(text).replace(/(?<=-)-/g, '\\u002d'));

/** Plans a skill from a template that every agent reads. */
export function planNew(view: LibraryView, name: string, choice: RootChoice & { description?: string }): Result<Plan> {
  if (!PORTABLE_NAME.test(name) || name.length > LONGEST_NAME)
    return refuse('bad_name', `Use up to ${LONGEST_NAME} small letters, digits and hyphens.`);
  const description =
    choice.description?.replace(/[\s\p{Cc}]+/gu, ' ').trim() || `Say what ${name} does, and when to use it.`;
  if (description.length > LONGEST_DESCRIPTION)
    return refuse('invalid', `A description may have up to ${formatNumber(LONGEST_DESCRIPTION)} characters.`);
  const text = `---\nname: ${yamlScalar(name)}\ndescription: ${yamlScalar(description)}\n---\n\n# ${name}\n\nWrite the steps here.\n`;
  const files = new Map([[SKILL_FILE, { bytes: Buffer.from(text) }]]);
  return withNameClashNote(view, name, planCreation(view, 'new', name, choice, { files }));
}

function whyNoSkill({ env, host }: LibraryView, source: string, folder: string): string {
  if (/^\w+:\/\//.test(source)) return 'skilltop uses no network. Clone or download it, and give the folder.';
  const names = tryStat(folder)?.isDirectory() ? fs.readdirSync(folder) : undefined;
  const inside = names?.filter((name) => fs.existsSync(path.join(folder, name, SKILL_FILE))) ?? [];
  if (inside.length > 0) return `That folder holds skills. Name one: ${listed(inside, 8)}.`;
  return `There is no ${shortPath(env, path.join(folder, SKILL_FILE))}${host.managed && !names ? ', and no managed source of that name' : ''}.`;
}

/** `source` is the id of one of the agent's managed sources, or else a path that starts at the folder `from`. */
export async function planInstall(
  view: LibraryView,
  source: string,
  { from, as, ...choice }: RootChoice & { from: string; as?: string },
): Promise<Result<Plan>> {
  const { host, env } = view;
  const managed = await host.managed?.();
  const offered = managed?.list(env).find(({ id }) => id === source);
  const expanded = source.replace(/^~(?=\/|$)/, () => env.home);
  const given = offered?.path ?? path.resolve(from, expanded);
  const folder = offered || path.basename(given) === SKILL_FILE ? path.dirname(given) : given;
  const file = path.join(folder, SKILL_FILE);
  if (!tryStat(file)?.isFile()) return refuse('not_found', whyNoSkill(view, source, folder));
  const name = as ?? path.basename(folder);
  if (!isFolderName(name))
    return refuse('bad_name', `"${name}" is no name for a skill's folder.`, { kind: 'install-as' });
  const declared = await checkReadable(host, file, shortPath(env, file));
  if (!declared.ok) return declared;

  const planWith = (content: Result<Content>, where: RootChoice) =>
    content.ok
      ? withNameClashNote(view, declared.value, planCreation(view, 'install', name, where, content.value))
      : content;
  if (!managed || !offered) return planWith(planFolderCopy(folder, managed?.records), choice);

  const forCopy = `For a plain copy, install ${shortPath(env, folder)}.`;
  const wanted = choice.root ?? choice.scope ?? managed.root;
  if (wanted !== managed.root && !managed.root.startsWith(`${wanted}:`))
    return refuse('usage', `${host.label} keeps managed skills only in ${managed.root}. ${forCopy}`);
  const plan = planWith(managed.contentFor(offered, name), { root: managed.root });
  const leftOut = fs.readdirSync(folder).filter((entry) => entry !== SKILL_FILE && !entry.startsWith('.'));
  if (!plan.ok || leftOut.length === 0) return plan;
  const note = `A managed skill gets only ${SKILL_FILE}, not ${listedInFull(leftOut)}. ${forCopy}`;
  return ok({ ...plan.value, notes: [...plan.value.notes, note] });
}

export interface Update {
  plan: Plan;
  /** The edit of each skill's own file. */
  renewals: readonly { skill: FoundSkill; edit: PlannedEdit }[];
}

/** Refuses a new version that the agent would skip. */
async function planSkillUpdate({ host, env }: LibraryView, managed: ManagedSources, skill: FoundSkill) {
  const planned = managed.planUpdate(env, skill);
  const text = planned.ok ? planned.value.edits[0]?.after : undefined;
  if (!text) return planned;
  const read = (_: string, most: number) => ({ bytes: text.subarray(0, most), whole: text.length <= most });
  const readable = await checkReadable(host, skill.path, `the new version of ${skill.ref}`, read);
  return readable.ok ? planned : readable;
}

/** Updates all the named skills or none. With no names, it updates all that it can, and says in notes why not the rest. */
export async function planUpdate(view: LibraryView, named: readonly FoundSkill[]): Promise<Result<Update>> {
  const { host, discovery } = view;
  const managed = await host.managed?.();
  if (!managed) return refuse('unsupported', `${host.label} has no managed skills.`);
  const renewals: Update['renewals'][number][] = [];
  const edits: PlannedEdit[] = [];
  const moves: PlannedMove[] = [];
  const notes: string[] = [];
  const candidates = named.length > 0 ? named : discovery.skills.filter(({ provenance }) => provenance?.updateStatus);
  for (const skill of candidates) {
    const planned = await planSkillUpdate(view, managed, skill);
    if (!planned.ok && named.length > 0) return planned;
    if (!planned.ok) notes.push(planned.message);
    else if (planned.value.edits[0]) {
      renewals.push({ skill, edit: planned.value.edits[0] });
      edits.push(...planned.value.edits);
      moves.push(...planned.value.moves);
    }
  }
  const skills = renewals.map(({ skill }) => skill);
  if (skills.length === 0 && notes.length === 0) notes.push('There is no newer version.');
  const refs = skills.map(({ ref }) => ref);
  const plan = { action: 'update', subject: nameTargets(skills, discovery), refs, notes, edits, moves };
  return ok({ plan, renewals });
}
