// pi's two settings files, and whether it trusts the project, without which it reads only the user's.
import path from 'node:path';
import { ancestorsOf, resolveStartFolder } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import type { UnseenProblem } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { unseenProblem } from '../../scan/unseen.ts';
import { asRecord, asText, isTextList, parseStrictJson } from '../../settings/json.ts';
import {
  type JsonFormat,
  type JsonLayer,
  type LayeredSettings,
  passesOver,
  readJsonFile,
  readJsonLayer,
  toSettingsFault,
} from '../../settings/json-layers.ts';
import type { SettingsFile } from '../../settings/store.ts';
import { agentFolder, LABEL, projectFolder } from './outline.ts';

/** One list holds both the further paths to load and the switches. */
export const SKILLS = ['skills'];

export const RESOURCES = ['extensions', 'skills', 'prompts', 'themes'] as const;
export type Resource = (typeof RESOURCES)[number];

/** An item of the list `packages`. */
export type WrittenPackage = string | ({ source: string; autoload?: unknown } & Partial<Record<Resource, string[]>>);

interface Values {
  skills?: Record<string, true>;
  packages?: WrittenPackage[];
  /** `skills` is an object, as it was in early versions. pi still reads the folders in it. */
  hasOldForm?: boolean;
  defaultProjectTrust?: unknown;
  defaultTools?: string[];
  sessionDir?: string;
}

export type PiLayer = JsonLayer<Values>;

export interface PiLayers extends LayeredSettings<Values> {
  home: string;
  distrust?: UnseenProblem;
}

const isPackage = (item: unknown) =>
  typeof item === 'string' ||
  (isRecord(item) && typeof item.source === 'string' && RESOURCES.every((type) => isTextList(item[type] ?? [])));

/** The reason for a file that stops pi. One that it cannot parse, it only warns of. */
const FATAL = 'invalid_setting';

export const FORMAT: JsonFormat<Values> = {
  bom: true,
  lists: [SKILLS],
  parse(text) {
    const parsed = text === '' ? ok({}) : parseStrictJson(Buffer.from(text));
    if (!parsed.ok || !isRecord(parsed.value)) return parsed;
    const { skills: written, packages } = parsed.value;
    const hasOldForm = isRecord(written);
    const skills = (hasOldForm ? written.customDirectories : written) ?? [];
    if (!isTextList(skills)) return refuse(FATAL, 'skills must be a list of paths in quotes');
    if (packages != null && !(Array.isArray(packages) && packages.every(isPackage)))
      return refuse(FATAL, 'packages must be a list of sources, and each filter a list of paths in quotes');
    return ok({ ...parsed.value, skills, packages: packages ?? undefined, hasOldForm });
  },
  pick: ({ packages, hasOldForm, defaultProjectTrust, defaultTools, sessionDir }) =>
    ok({
      packages: packages as WrittenPackage[] | undefined,
      hasOldForm: hasOldForm === true,
      defaultProjectTrust,
      defaultTools: isTextList(defaultTools) ? defaultTools : undefined,
      sessionDir: asText(sessionDir),
    }),
  describeFault: (shown, cause, reason) => (reason === FATAL ? undefined : passesOver(LABEL, shown, cause)),
};

/** The user's, and then the project's. */
export function findSettingsFiles(env: Environment): SettingsFile[] {
  const [own, inProject] = [agentFolder(env), projectFolder(env)];
  const user = { layer: 'user', path: path.join(own, 'settings.json') };
  if (!inProject || inProject === own) return [user];
  return [user, { layer: 'project', path: path.join(inProject, 'settings.json'), project: path.dirname(inProject) }];
}

export const trustFile = (env: Environment) => path.join(agentFolder(env), 'trust.json');

/** By folder, whether the user trusts it. */
export const readTrust = (env: Environment) => readJsonFile(trustFile(env), { bom: true });

const untrusted = (cause: string, remedy: string) =>
  unseenProblem(
    'untrusted',
    `${LABEL} reads a project's skills and settings only in a trusted folder, and ${cause}.`,
    remedy,
  );

const UNDECIDED = untrusted('this one has not been trusted', 'Start pi here, and run /trust.');

/** The nearest answer at or above the start folder decides, and without one the user's default. */
function readDistrust(env: Environment, user: PiLayer): Result<UnseenProblem | undefined> {
  if (env.trustsProject || env.project === undefined) return ok(undefined);
  const read = readTrust(env);
  if (!read.ok) return read;
  const answers = read.value.document;
  const odd = Object.keys(answers).find((folder) => answers[folder] !== null && typeof answers[folder] !== 'boolean');
  if (odd !== undefined) return refuse(FATAL, `the value for ${excerpt(odd)} must be true, false or null`);
  const folder = ancestorsOf(resolveStartFolder(env)).find((each) => typeof valueAt(answers, [each]) === 'boolean');
  if (folder !== undefined) {
    const cause = `${shortPath(env, trustFile(env))} marks ${shortPath(env, folder)} as untrusted`;
    return ok(answers[folder] ? undefined : untrusted(cause, UNDECIDED.remedy));
  }
  const usual = user.values.defaultProjectTrust;
  if (usual === 'never') return ok(untrusted(`defaultProjectTrust is "never" in ${user.shown}`, UNDECIDED.remedy));
  return ok(usual === 'always' ? undefined : UNDECIDED);
}

export function readLayers(env: Environment): PiLayers {
  const [userFile, projectFile] = findSettingsFiles(env);
  const user = readJsonLayer(env, userFile as SettingsFile, FORMAT);
  const trust = readDistrust(env, user);
  const distrust = trust.ok ? trust.value : UNDECIDED;
  const layers = projectFile && !distrust ? [user, readJsonLayer(env, projectFile, FORMAT)] : [user];
  const faults = layers.flatMap(({ fault }) => fault ?? []);
  if (!trust.ok) faults.push(toSettingsFault(env, trustFile(env), trust, {}));
  const refusal = distrust && refuse(distrust.code, `${distrust.message} ${distrust.remedy}`, { kind: 'use-layer' });
  return {
    home: env.home,
    layers,
    distrust,
    ignoredLayers: refusal && { project: refusal },
    state: faults.find(({ ignored }) => !ignored) ?? faults[0] ?? { ok: true },
  };
}

/** Relative paths in a settings file start at its folder. */
export const baseOf = (file: SettingsFile) => path.dirname(file.path);

export const entriesIn = ({ values }: PiLayer) => Object.keys(asRecord(values.skills));
