// The powers of skills and plugins: what their files hold, and for which agents each is in effect now.
import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import { resolveLinks, tryLstat } from '../../disk/files.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { type Plugin, pluginOf } from '../../model/plugin.ts';
import { type Audit, actsByItself, type Power, type Standing, WHEN_WORDS } from '../../model/power.ts';
import { realFileOf, type Skill } from '../../model/skill.ts';
import { findSkillFolder, listSkillFiles } from '../../scan/skill-files.ts';
import { type Findings, readFindings } from './findings.ts';

/** An agent with its settings as they are now. A `LibraryView` is one. */
export type Agent = Pick<LibraryView, 'host' | 'env' | 'inventory'>;

export interface ViewAudit {
  /** By ref. A skill with no power and nothing unread has no entry. */
  skills: ReadonlyMap<string, Audit>;
  /** By key, without the powers of their skills. A plugin whose folder is itself a skill is among the skills. */
  plugins: ReadonlyMap<string, Audit>;
}

const TIMES = Object.keys(WHEN_WORDS);
const rankOf = (power: Power) => (actsByItself(power) ? 0 : TIMES.length) + TIMES.indexOf(power.when);

async function judge(found: Findings, places: { agent: Agent; skill?: Skill; plugin?: Plugin }[]): Promise<Power[]> {
  const powers = found.powers.map(({ by: _, ...power }): Power => ({ ...power, agents: [] }));
  for (const { agent, skill, plugin } of places) {
    const { host, env, inventory } = agent;
    const rules = await host.powers?.();
    const isOn = skill ? skill.valid && skill.enabled && !skill.shadowedBy : (plugin?.enabled ?? true);
    const own = found.powers.filter(({ by }) => by?.includes(host.id));
    const standing: Standing = { env, inventory, skill, plugin, whyOff: isOn ? undefined : 'it is off', powers: own };
    for (const [at, power] of found.powers.entries()) {
      if (power.by && !own.includes(power)) continue;
      const cause = power.by && rules?.whyNot ? rules.whyNot(power, standing) : standing.whyOff;
      if (cause === undefined) powers[at]?.agents.push(host.id);
    }
  }
  return powers.sort((a, b) => rankOf(a) - rankOf(b));
}

/**
 * The powers of the skill or plugin at a path, which need not be installed. `agents` in each power are those that would
 * act on it, were it installed for them and on.
 */
export async function auditFolder(place: string, agents: readonly Agent[]): Promise<Audit> {
  return auditPlace(
    place,
    agents.map((agent) => ({ agent })),
  );
}

async function auditPlace(place: string, places: Parameters<typeof judge>[1]): Promise<Audit> {
  const skill = findSkillFolder(place);
  const file = path.join(skill.folder, skill.main);
  const isSkill = tryLstat(file) !== undefined;
  const found = await readFindings(skill, listSkillFiles(skill), isSkill);
  return {
    id: path.basename(skill.isLone ? file : skill.folder, '.md'),
    type: isSkill ? 'skill' : 'plugin',
    path: isSkill ? file : skill.folder,
    powers: await judge(found, places),
    unread: found.unread,
  };
}

/** The powers of every skill and plugin of one agent. What the files hold is cached, and a view is audited once. */
export const auditView = memoizeWeak(async (agent: Agent): Promise<ViewAudit> => {
  const [skills, plugins] = [new Map<string, Audit>(), new Map<string, Audit>()];
  const byFolder = new Map(agent.host.plugins?.list(agent.inventory).map((each) => [resolveLinks(each.path), each]));
  for (const skill of agent.inventory.skills.filter(({ bodiless }) => !bodiless)) {
    const folder = path.dirname(realFileOf(skill));
    const audit = await auditPlace(skill.path, [{ agent, skill, plugin: byFolder.get(folder) }]);
    byFolder.delete(folder);
    if (audit.powers.length + audit.unread.length > 0)
      skills.set(skill.ref, { ...audit, id: skill.id, ref: skill.ref, plugin: pluginOf(skill) });
  }
  for (const plugin of byFolder.values()) {
    const audit = await auditPlace(plugin.path, [{ agent, plugin }]);
    if (audit.powers.length + audit.unread.length > 0)
      plugins.set(plugin.key, { ...audit, id: plugin.name, plugin: plugin.key });
  }
  return { skills, plugins };
});
