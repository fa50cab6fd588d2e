import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { HOSTS } from './hosts.mjs';

const WORDS = `review deploy schema release invoice trace cache queue report migrate search billing index layout audit
  backup token metric import export session gateway contract fixture rollout latency storage pipeline lint draft
  the a of and for with when before after every that from`.split(/\s+/);
const CJK = '审查数据库迁移并在发布之前检查锁定风险和回滚步骤';

/** The same numbers on every run. */
export function seededRandom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** About 300 characters of description and 8 KB of body. Three in ten use YAML beyond plain lines, and 1% are broken. */
function generatedSkill(id, random, description) {
  const words = (count) => Array.from({ length: count }, () => WORDS[random(WORDS.length)]).join(' ');
  const text = words(25 + random(45));
  const kind = random(100);
  const forms = [
    [1, `Use when: ${text}`],
    [6, CJK.repeat(2 + random(6))],
    [16, `"${text}: ${words(4)}"`],
    [26, `>\n  ${text}\n  ${words(8)}`],
    [36, `${text}\nallowed-tools: Read, Grep\nmetadata:\n  version: "1.${random(9)}"`],
    [100, text],
  ];
  const body = Array.from({ length: 20 + random(60) }, () => `- ${words(24)} — ${words(3)}`).join('\n');
  return `---\nname: ${id}\ndescription: ${description ?? forms.find(([below]) => kind < below)[1]}\n---\n\n# ${id}\n\n${body}\n`;
}

export const skillFilesBelow = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => path.basename(file) === 'SKILL.md')
    .sort()
    .map((file) => path.join(folder, file));

export function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

/**
 * Spreads `count` skills over the roots below `top`. With `samples`, their content comes from those files.
 * `repeats` says which take the id before them, in the next root.
 */
export function writeSkills(
  top,
  roots,
  count,
  samples,
  { repeats = (index) => index % 20 === 19, cjk, folderOf } = {},
) {
  const random = seededRandom(count);
  const skills = [];
  for (let index = 0; index < count; index++) {
    const id = index > 0 && repeats(index) ? skills.at(-1).id : `${WORDS[random(30)]}-${WORDS[random(30)]}-${index}`;
    const file = path.join(top, folderOf?.(index) ?? `${roots[index % roots.length]}/skills`, id, 'SKILL.md');
    const sample =
      samples && fs.readFileSync(samples[index % samples.length], 'utf8').replace(/^name:.*/m, `name: ${id}`);
    write(file, sample ?? generatedSkill(id, random, cjk && CJK.repeat(30 + random(10))));
    skills.push({ id, file });
  }
  return skills;
}

export const placeAt = (top) => ({
  cwd: path.join(top, 'project'),
  env: { HOME: path.join(top, 'home'), LANG: 'C.UTF-8' },
});

export function setUp(top, host) {
  const project = path.join(top, 'project');
  fs.mkdirSync(path.join(project, '.git'), { recursive: true });
  for (const [file, content] of Object.entries(HOSTS[host].files))
    write(path.join(top, 'home', file), typeof content === 'function' ? content(project) : content);
}

/** Old preferences by id, so that Maka has some to migrate and to review. */
function writeLegacyState(workspace, skills) {
  const disabled = skills
    .filter((_, index) => index === 18 || index % 25 === 7)
    .map(({ id }) => [id, { enabled: false }]);
  write(
    path.join(workspace, '.maka/skills-state.json'),
    JSON.stringify({ schemaVersion: 1, skills: Object.fromEntries(disabled) }),
  );
}

/** A library in one agent's roots, with a warm cache. */
export function createLibrary(cli, top, { host, count, samples, shape = {} }) {
  const random = seededRandom(count);
  const skills = writeSkills(top, HOSTS[host].roots, count, samples, shape);
  const where = placeAt(top);
  where.env.SKILLTOP_HOST = host;
  const workspace = path.join(top, HOSTS.maka.roots[2]);
  setUp(top, host);
  if (host === 'maka') writeLegacyState(workspace, skills);
  shape.add?.(top, skills, (...args) => spawnSync(process.execPath, [cli, ...args], where));
  // Otherwise the first synced write would wait for the whole new library to reach the disk.
  spawnSync('sync');
  const listed = JSON.parse(
    spawnSync(process.execPath, [cli, 'list', '--json'], { ...where, maxBuffer: 2 ** 30 }).stdout,
  );
  const copies = new Map();
  for (const { id } of listed.skills) copies.set(id, (copies.get(id) ?? 0) + 1);
  const plain = listed.skills.filter(
    ({ status, id, bodiless, traits }) =>
      ['advertised', 'budget'].includes(status) && copies.get(id) === 1 && !bodiless && !traits,
  );
  return {
    ...{ top, host, count, samples, workspace, where },
    /** Ids of up to ten enabled skills that have one copy. */
    loadable: plain.filter((_, index) => index % Math.ceil(plain.length / 10) === 0).map(({ id }) => id),
    /** New text each time, from the library's own bodies. */
    query(length) {
      const text = fs.readFileSync(skills[random(count)].file, 'utf8');
      return `x ${text.slice(text.length / 3).replace(/[^\p{L}]+/gu, ' ')}`.slice(0, length);
    },
    dropCache: () => fs.rmSync(path.join(where.env.HOME, '.cache'), { recursive: true, force: true }),
  };
}
