// Plans that bring skill files in: a new skill, and an installed copy.

import fs from 'node:fs';
import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import { type ReadStart, readStart } from '../../disk/files.ts';
import { isReservedName } from '../../disk/windows.ts';
import { shortPath } from '../../model/environment.ts';
import type { Host, ManagedSource, ManagedSources } from '../../model/host.ts';
import type { Plan } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { firstError, isPortableName, PORTABLE_LENGTHS, placeholderDescription, SKILL_FILE } from '../../model/skill.ts';
import { formatNumber, listedInFull } from '../../model/wording.ts';
import type { RootChoice } from './locations.ts';
import { type Arrival, choosePlaces, describeNamesakes, movesFor, type Receivers, refOf } from './placement.ts';

/** A single name, neither hidden nor with control characters, so that it cannot lead out of its root. */
export const checkFolderName = (name: string): Result<unknown> =>
  /^[^./\\\p{C}][^/\\\p{C}]*$/u.test(name) && Buffer.byteLength(name) <= 255 && !isReservedName(name)
    ? ok(undefined)
    : refuse('bad_name', `"${name}" is no name for a skill's folder.`, { kind: 'install-as' });

/**
 * Refuses a file that the agent would skip, and otherwise returns the name that it reads there.
 * `bytes` stand in for a file that is not written yet.
 */
export async function checkReadable(host: Host, file: string, label: string, bytes?: Buffer): Promise<Result<string>> {
  const read: ReadStart = bytes
    ? (_, most) => ({ bytes: bytes.subarray(0, most), whole: bytes.length <= most })
    : readStart;
  const metadata = (await host.reader()).readMetadata(file, read);
  const error = firstError(metadata);
  return error
    ? refuse('invalid', `${host.label} would skip ${label}. Line ${error.line ?? 1}: ${error.message}`)
    : ok(metadata.name);
}

function planOne(
  action: string,
  receivers: Receivers,
  choice: RootChoice,
  skill: Omit<Arrival, 'places'>,
): Result<Plan> {
  const placement = choosePlaces(receivers, choice);
  if (!placement.ok) return placement;
  const arrival = { ...skill, places: placement.value.places };
  const notes = [...placement.value.notes, ...describeNamesakes(receivers, [arrival])];
  const moves = movesFor(arrival);
  return ok({ action, subject: skill.name, refs: [refOf(arrival)], notes, edits: [], moves });
}

const isPlainText = (text: string) =>
  /^[a-z][\w ,.-]*[\w.]$/i.test(text) && !/^(true|false|null|yes|no|on|off)$|---/i.test(text);

/** Quotes any text that some agent could misread, and escapes runs of dashes, at which some end the frontmatter. */
const yamlScalar = (text: string) => (isPlainText(text) ? text : JSON.stringify(text).replace(/(?<=-)-/g, '\\u002d'));

/** Plans a skill from a template that every agent reads. */
export function planNew(
  receivers: Receivers,
  name: string,
  choice: RootChoice & { description?: string },
): Result<Plan> {
  if (!isPortableName(name))
    return refuse('bad_name', `Use up to ${PORTABLE_LENGTHS.name} small letters, digits and hyphens.`);
  const description = choice.description?.replace(/[\s\p{Cc}]+/gu, ' ').trim() || placeholderDescription(name);
  if (description.length > PORTABLE_LENGTHS.description)
    return refuse('invalid', `A description may have up to ${formatNumber(PORTABLE_LENGTHS.description)} characters.`);
  const text = `---\nname: ${yamlScalar(name)}\ndescription: ${yamlScalar(description)}\n---\n\n# ${name}\n\nWrite the steps here.\n`;
  const files = new Map([[SKILL_FILE, { bytes: Buffer.from(text) }]]);
  return planOne('new', receivers, choice, { name, content: { files } });
}

export async function planManagedInstall(
  view: LibraryView,
  managed: ManagedSources,
  source: ManagedSource,
  { as, ...choice }: RootChoice & { as?: string },
): Promise<Result<Plan>> {
  const { host, env } = view;
  const folder = path.dirname(source.path);
  const name = as ?? path.basename(folder);
  const named = checkFolderName(name);
  if (!named.ok) return named;
  const declared = await checkReadable(host, source.path, shortPath(env, source.path));
  if (!declared.ok) return declared;
  const forCopy = `For a plain copy, install ${shortPath(env, folder)}.`;
  const wanted = choice.root ?? choice.scope ?? managed.root;
  if (wanted !== managed.root && !managed.root.startsWith(`${wanted}:`))
    return refuse('usage', `${host.label} keeps managed skills only in ${managed.root}. ${forCopy}`);
  const content = managed.contentFor(source, name);
  if (!content.ok) return content;
  const skill = { name, declaredName: declared.value, content: content.value };
  const plan = planOne('install', { views: [view], areSeveral: false }, { root: managed.root }, skill);
  const leftOut = fs.readdirSync(folder).filter((entry) => entry !== SKILL_FILE && !entry.startsWith('.'));
  if (!plan.ok || leftOut.length === 0) return plan;
  const note = `A managed skill gets only ${SKILL_FILE}, not ${listedInFull(leftOut)}. ${forCopy}`;
  return ok({ ...plan.value, notes: [...plan.value.notes, note] });
}
