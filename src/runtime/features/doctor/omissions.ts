// What skilltop.yaml tells the doctor to leave out.

import path from 'node:path';
import { resolveLinks, tryLstat } from '../../disk/files.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import { pathGlobTest } from '../../model/glob.ts';
import { readProjectConfig, readUserConfig } from '../config/config.ts';
import type { ConfigFile } from '../config/types.ts';
import { describeCode } from './codes.ts';
import { faultySettings } from './collect.ts';
import type { CheckedFile } from './types.ts';

export interface Omissions {
  /** The agents that a project's file lists. */
  agents: readonly string[];
  ignores(code: string): boolean;
  excludes(file: string): boolean;
  /** A file that cannot be used leaves out nothing, and is a finding itself. */
  faults: readonly CheckedFile[];
  notes: readonly string[];
}

/** A glob starts at the folder of its file, or with `~/` at the home folder. */
function exclusionOf({ home }: Environment, config: ConfigFile, glob: string): (file: string) => boolean {
  const [folder, rest] = glob.startsWith('~/') ? [home, glob.slice(2)] : [path.dirname(config.path), glob];
  const matches = pathGlobTest(rest);
  const bases = [...new Set([folder, resolveLinks(folder)])];
  return (file) =>
    bases.some((base) => isInside(base, file) && matches(path.relative(base, file).replaceAll(path.sep, '/')));
}

/** With `paths`, the projects are theirs, and a glob that would exclude all of a given path does not count. */
export async function readOmissions(env: Environment, paths?: readonly string[]): Promise<Omissions> {
  const projects = paths?.map((given) => (tryLstat(given)?.isFile() ? path.dirname(given) : given)) ?? [env.project];
  const read = [await readUserConfig(env)];
  for (const project of new Set(projects)) read.push(await readProjectConfig({ ...env, project }));
  const distinct = [...new Map(read.map((each) => [each.ok ? each.value?.path : each.path, each])).values()];
  const configs = distinct.flatMap((each) => (each.ok && each.value) || []);
  const ignored = new Set(configs.flatMap(({ doctor }) => doctor.ignore));
  const exclusions = configs
    .flatMap((config) => config.doctor.exclude.map((glob) => exclusionOf(env, config, glob)))
    .filter((excludes) => !paths?.some(excludes));
  return {
    agents: configs.flatMap(({ scope, agents }) => (scope === 'project' ? agents.map(({ id }) => id) : [])),
    ignores: (code) => ignored.size > 0 && (ignored.has(code) || ignored.has(describeCode(code)?.code ?? code)),
    excludes: (file) => exclusions.some((excludes) => excludes(file)),
    faults: distinct.flatMap((each) => {
      if (each.ok) return [];
      const { message, line } = each;
      return faultySettings(each.path as string, { severity: 'warning', code: 'invalid_config', message, line });
    }),
    notes: [...ignored]
      .filter((code) => !describeCode(code))
      .map((code) => `skilltop.yaml ignores ${code}, which is no code of a finding.`),
  };
}
