import fs from 'node:fs';
import path from 'node:path';
import { copiesOf } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { Content, Plan } from '../changes/plan.ts';
import { shortPath } from '../environment.ts';
import { type ReadStart, readStart, statOrNothing } from '../files.ts';
import type { Host } from '../hosts/host.ts';
import { firstError, SKILL_FILE } from '../model/skill.ts';
import { ok, type Result, refuse } from '../result.ts';
import { formatNumber, listed } from '../wording.ts';
import { copyOfSkill } from './copy.ts';
import { nameOfRoot, type RootChoice, rootFor } from './roots.ts';

const LONGEST_NAME = 64;
const LONGEST_DESCRIPTION = 1024;
const PORTABLE_NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/;

/** One visible name, so that it cannot lead out of its root. */
const isFolderName = (name: string) => /^[^./\\\p{C}][^/\\\p{C}]*$/u.test(name) && Buffer.byteLength(name) <= 255;

/** The name that the agent reads in a file. Refuses one that it would skip. */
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

/** Some agents go by the name in the file, and not by the folder's. */
function withNamesakes(view: LibraryView, name: string, plan: Result<Plan>): Result<Plan> {
  if (!plan.ok) return plan;
  const refs = [...new Set([plan.value.subject, name].flatMap((id) => copiesOf(view, id).map(({ key }) => key)))];
  return refs.length > 0
    ? ok({ ...plan.value, notes: [`${view.host.label} has that name already, as ${listed(refs)}.`] })
    : plan;
}

function planIn(view: LibraryView, action: string, name: string, choice: RootChoice, content: Content): Result<Plan> {
  const root = rootFor(view, choice);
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

/** Quoted unless every reader takes it for text as it is. Some end the frontmatter at any three dashes. */
const scalar = (text: string) => (isPlainText(text) ? text : JSON.stringify(text).replace(/(?<=-)-/g, '\\u002d'));

/** A skill that every agent reads. */
export function planNew(view: LibraryView, name: string, choice: RootChoice & { description?: string }): Result<Plan> {
  if (!PORTABLE_NAME.test(name) || name.length > LONGEST_NAME)
    return refuse('bad_name', `Use up to ${LONGEST_NAME} small letters, digits and hyphens.`);
  const description =
    choice.description?.replace(/[\s\p{Cc}]+/gu, ' ').trim() || `Say what ${name} does, and when to use it.`;
  if (description.length > LONGEST_DESCRIPTION)
    return refuse('invalid', `A description may have up to ${formatNumber(LONGEST_DESCRIPTION)} characters.`);
  const text = `---\nname: ${scalar(name)}\ndescription: ${scalar(description)}\n---\n\n# ${name}\n\nWrite the steps here.\n`;
  const files = new Map([[SKILL_FILE, { bytes: Buffer.from(text) }]]);
  return withNamesakes(view, name, planIn(view, 'new', name, choice, { files }));
}

function whyNoSkill({ env, host }: LibraryView, source: string, folder: string): string {
  if (/^\w+:\/\//.test(source)) return 'skilltop uses no network. Clone or download it, and give the folder.';
  const names = statOrNothing(folder, fs.statSync)?.isDirectory() ? fs.readdirSync(folder) : undefined;
  const inside = names?.filter((name) => fs.existsSync(path.join(folder, name, SKILL_FILE))) ?? [];
  if (inside.length > 0) return `That folder holds skills. Name one: ${listed(inside, 8)}.`;
  return `There is no ${shortPath(env, path.join(folder, SKILL_FILE))}${host.managed && !names ? ', and no managed source of that name' : ''}.`;
}

/** `source` is the id of one of the agent's managed sources, else a path from `from`. */
export async function planInstall(
  view: LibraryView,
  source: string,
  { from, as, ...choice }: RootChoice & { from: string; as?: string },
): Promise<Result<Plan>> {
  const { host, env } = view;
  const managed = await host.managed?.();
  const offered = managed?.list(env).find(({ id }) => id === source);
  const given = path.resolve(
    from,
    source.replace(/^~(?=\/|$)/, () => env.home),
  );
  const folder = offered
    ? path.dirname(offered.path)
    : path.basename(given) === SKILL_FILE
      ? path.dirname(given)
      : given;
  const file = path.join(folder, SKILL_FILE);
  if (!statOrNothing(file, fs.statSync)?.isFile()) return refuse('not_found', whyNoSkill(view, source, folder));
  const name = as ?? path.basename(folder);
  if (!isFolderName(name)) return refuse('bad_name', `"${name}" is no name for a skill's folder. Give one with --as.`);
  const readable = await checkReadable(host, file, shortPath(env, file));
  if (!readable.ok) return readable;

  if (!managed || !offered) {
    const content = copyOfSkill(folder, managed?.records);
    return content.ok
      ? withNamesakes(view, readable.value, planIn(view, 'install', name, choice, content.value))
      : content;
  }
  const forCopy = `For a plain copy, install ${shortPath(env, folder)}.`;
  const wanted = choice.root ?? choice.scope ?? managed.root;
  if (wanted !== managed.root && !managed.root.startsWith(`${wanted}:`))
    return refuse('usage', `${host.label} keeps managed skills only in ${managed.root}. ${forCopy}`);
  const content = managed.contentFor(offered, name);
  const plan = content.ok
    ? withNamesakes(view, readable.value, planIn(view, 'install', name, { root: managed.root }, content.value))
    : content;
  const others = fs.readdirSync(folder).filter((entry) => entry !== SKILL_FILE && !entry.startsWith('.'));
  if (!plan.ok || others.length === 0) return plan;
  const note = `A managed skill gets only ${SKILL_FILE}, not ${listed(others)}. ${forCopy}`;
  return ok({ ...plan.value, notes: [...plan.value.notes, note] });
}
