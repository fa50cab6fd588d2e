// Checks that a skill which an agent lists can also work: the agent loads it as written, and its files are there.

import path from 'node:path';
import { loadAllHosts } from '../../hosts/index.ts';
import { memoize } from '../../model/collections.ts';
import type { Host } from '../../model/host.ts';
import { forEachInJob } from '../../model/job.ts';
import type { LoadRules, Placing } from '../../model/load-rules.ts';
import { pluginOf } from '../../model/plugin.ts';
import type { Problem } from '../../model/problem.ts';
import { describeOwner, type Skill } from '../../model/skill.ts';
import { foldText } from '../../model/wording.ts';
import { checkNamedFiles, checkScripts, DISK, type Files, foldersAbove } from './named-files.ts';
import type { CheckedFile, Examination, FileAnalysis, HostVerdict } from './types.ts';

const installedSkill = ({ metadata }: HostVerdict) => (metadata && 'ref' in metadata ? (metadata as Skill) : undefined);

/** Makes a function that finds the plugin around a folder by its manifest, with the hosts that know that manifest. */
async function pluginFinder(files: Files) {
  const manifests = new Map<Host, readonly string[]>();
  for (const host of loadAllHosts()) {
    const { manifests: own = [], catalog = [] } = (await host.powers?.()) ?? {};
    if (own.length > 0) manifests.set(host, own.concat(catalog));
  }
  const hostsAt = memoize((folder) =>
    [...manifests].flatMap(([host, names]) => (names.some((name) => files.has(path.join(folder, name))) ? host : [])),
  );
  return (start: string) => {
    const folder = [start, ...foldersAbove(start)].find((each) => hostsAt(each).length > 0);
    return folder === undefined ? undefined : { folder, hosts: hostsAt(folder) };
  };
}

/** The first path that starts with a variable which this host leaves as text. */
function checkVariables(host: Host, rules: LoadRules | undefined, { mentions }: FileAnalysis, placing: Placing) {
  const mention = mentions.find(({ variable, base }) => {
    if (variable === undefined) return false;
    if (base === 'plugin') return placing.plugin === undefined;
    return !rules?.folderVariables?.some((name) => variable === `\${${name}}`);
  });
  if (!mention) return [];
  const { variable, target, base, line, column, length } = mention;
  const isPlugins = base === 'plugin';
  const cause = isPlugins ? `${variable} has a value only in a plugin` : `${host.label} does not replace ${variable}`;
  const problem: Problem = {
    code: 'unset_variable',
    severity: 'warning',
    message: `${cause}, so the path to ${target} leads nowhere.`,
    remedy: `${isPlugins ? "Copy the file into the skill's folder, and write" : 'Write'} the path from the skill's folder.`,
  };
  return [{ ...problem, line, column, length }];
}

/** Some agents call a skill after its folder, and others after its name. That matters where its text calls it the other. */
function checkOwnName(host: Host, { id, name, path: file }: Skill, { folderCall }: FileAnalysis): Problem[] {
  const folder = path.basename(path.dirname(file));
  if (!folderCall || id !== name || id === folder || id.includes(':')) return [];
  const message = `It calls itself ${folder}, after its folder, but ${host.label} knows it only as ${id}, so that call finds nothing.`;
  return [{ ...folderCall, code: 'name_mismatch', severity: 'warning', message, remedy: `Set name to ${folder}.` }];
}

const FILLER = new Set('a an the this skill for to of and use used it is when'.split(' '));
const wordsOf = (text: string) => foldText(text).match(/[\p{L}\p{N}]+/gu) ?? [];
/** No description that is longer only repeats a name. */
const LONGEST_ECHO = 120;

/** The model picks a skill by its description, and so has only the name to go by. */
function checkDescription({ path: file, verdicts, analysis }: CheckedFile): Problem[] {
  const {
    name = '',
    description = '',
    traits,
    hints,
  } = verdicts.find(({ metadata }) => metadata?.valid)?.metadata ?? {};
  if (!description || description.length > LONGEST_ECHO || traits?.userOnly) return [];
  if (hints?.some(({ code }) => code === 'description_from_body')) return [];
  const named = new Set(wordsOf(`${name} ${path.basename(path.dirname(file))}`));
  const words = wordsOf(description).filter((word) => !FILLER.has(word));
  if (words.length === 0 || !words.every((word) => named.has(word))) return [];
  const message = 'The description only repeats the name, so the model cannot tell when to use the skill.';
  const remedy = 'Write what the skill does, and when to use it.';
  return [{ code: 'description_repeats_name', severity: 'warning', line: analysis?.descriptionLine, message, remedy }];
}

/** Adds these problems to files that have their analysis. Those that were given by `paths` count as not installed. */
export async function checkLoading(
  examined: Pick<Examination, 'env' | 'views' | 'files' | 'paths' | 'job'>,
  disk = DISK,
): Promise<void> {
  const { env, views, job } = examined;
  const isInstalled = examined.paths === undefined;
  const files = { ...disk, has: memoize(disk.has), list: memoize(disk.list) };
  const rulesOf = new Map<string, LoadRules | undefined>();
  const inventories = new Map(views.map(({ host, inventory }) => [host.id, inventory]));
  const pluginFolders = new Map(
    views.flatMap(({ host, inventory }) =>
      (host.plugins?.list(inventory) ?? []).map(({ key, path }) => [`${host.id} ${key}`, path] as const),
    ),
  );
  const pluginOfSkill = (verdict: HostVerdict) => {
    const skill = installedSkill(verdict);
    const key = skill && (skill.plugin ?? pluginOf(skill));
    return key === undefined ? undefined : pluginFolders.get(`${verdict.host.id} ${key}`);
  };
  const findPlugin = isInstalled ? undefined : await pluginFinder(files);

  await forEachInJob(job, 'Checking what skills need', examined.files(), async (file) => {
    const { analysis, verdicts } = file;
    if (!analysis) return;
    const around = findPlugin?.(path.dirname(file.path));
    const anyPlugin = around?.folder ?? verdicts.map(pluginOfSkill).find(Boolean);
    const surroundings = { env, files, plugin: anyPlugin, isInstalled };
    file.problems.push(...checkNamedFiles(file, surroundings), ...checkScripts(file, surroundings));
    file.problems.push(...checkDescription(file));
    for (const verdict of verdicts) {
      const { host, metadata, problems } = verdict;
      const skill = installedSkill(verdict);
      // A plugin is meant for the agents whose manifest it has.
      if (
        !metadata?.valid ||
        verdict.isIdle ||
        skill?.enabled === false ||
        (around && !skill && !around.hosts.some(({ id }) => id === host.id))
      )
        continue;
      if (!rulesOf.has(host.id)) rulesOf.set(host.id, await host.loading?.());
      const rules = rulesOf.get(host.id);
      const plugin = skill ? pluginOfSkill(verdict) : around?.folder;
      const placing = { env, path: verdict.path, metadata, inventory: inventories.get(host.id), skill, plugin };
      problems.push(...(rules?.judge?.(analysis.byHost?.[host.id], placing) ?? []));
      // Until it is installed, a variable of one agent's only tells that the skill is meant for that agent.
      if (isInstalled || skill || rules?.folderVariables)
        problems.push(...checkVariables(host, rules, analysis, placing));
      if (skill && !describeOwner(skill)) problems.push(...checkOwnName(host, skill, analysis));
    }
  });
}
