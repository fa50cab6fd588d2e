import { crc32 } from 'node:zlib';
import type { Environment } from '../../environment.ts';
import type { Fingerprint, FoundSkill, Root } from '../../model/skill.ts';
import type { Scanner } from '../../skills/scanner.ts';

const byName = (a: FoundSkill, b: FoundSkill) => a.name.localeCompare(b.name) || a.id.localeCompare(b.id);

/** The order is cached, since the first `localeCompare` costs as much as looking at a thousand files. */
export async function inMakasOrder(
  env: Environment,
  scanner: Scanner,
  root: Root,
  skills: FoundSkill[],
): Promise<FoundSkill[]> {
  if (skills.length < 2) return skills;
  const { LC_ALL, LC_MESSAGES, LANG } = env.variables;
  const names = `${[LC_ALL, LC_MESSAGES, LANG]}\0${skills.map(({ id, name }) => `${id}\0${name}`).join('\0')}`;
  const stamp: Fingerprint = [crc32(names), names.length, skills.length, 0];
  const table = scanner.table<number[]>(`maka order ${root.path}`);
  const sort = () => [...skills.keys()].sort((a, b) => byName(skills[a] as FoundSkill, skills[b] as FoundSkill));
  const order = table.through('', stamp, sort);
  await table.save();
  return order.map((index) => skills[index] as FoundSkill);
}
