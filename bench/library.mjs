import fs from 'node:fs';
import path from 'node:path';

const WORDS = `review deploy schema release invoice trace cache queue report migrate search billing index layout audit
  backup token metric import export session gateway contract fixture rollout latency storage pipeline lint draft
  the a of and for with when before after every that from`.split(/\s+/);
const CJK = '审查数据库迁移并在发布之前检查锁定风险和回滚步骤';
const ROOTS = [
  'project/.maka',
  'project/.agents',
  'home/.config/Maka/workspaces/default',
  'home/.maka',
  'home/.agents',
];

/** The same numbers on every run. */
function seededRandom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** About 300 characters of description and 8 KB of body. Three in ten use YAML beyond plain lines, and 1% are broken. */
function generatedSkill(id, random) {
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
  return `---\nname: ${id}\ndescription: ${forms.find(([below]) => kind < below)[1]}\n---\n\n# ${id}\n\n${body}\n`;
}

export const skillFilesBelow = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => path.basename(file) === 'SKILL.md')
    .sort()
    .map((file) => path.join(folder, file));

/** Spreads `count` skills over the roots below `top`. With `samples`, their content comes from those files. */
export function writeSkills(top, roots, count, samples) {
  const random = seededRandom(count);
  const skills = [];
  for (let index = 0; index < count; index++) {
    // One in twenty repeats the id before it, in the next root.
    const id = index % 20 === 19 ? skills.at(-1).id : `${WORDS[random(30)]}-${WORDS[random(30)]}-${index}`;
    const file = path.join(top, roots[index % roots.length], 'skills', id, 'SKILL.md');
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, samples ? fs.readFileSync(samples[index % samples.length]) : generatedSkill(id, random));
    skills.push({ id, file });
  }
  return skills;
}

export const placeAt = (top) => ({
  cwd: path.join(top, 'project'),
  env: { HOME: path.join(top, 'home'), LANG: 'C.UTF-8' },
});

/** A library in Maka's five roots. */
export function createLibrary(top, count, samples) {
  const random = seededRandom(count);
  const skills = writeSkills(top, ROOTS, count, samples);
  const disabled = skills
    .filter((_, index) => index === 18 || index % 25 === 7)
    .map(({ id }) => [id, { enabled: false }]);
  const stateFile = path.join(top, ROOTS[2], '.maka', 'skills-state.json');
  fs.mkdirSync(path.dirname(stateFile));
  fs.writeFileSync(stateFile, JSON.stringify({ schemaVersion: 1, skills: Object.fromEntries(disabled) }));

  const home = path.join(top, 'home');
  // For mevedel, which shares the two .agents roots with Maka.
  for (const place of ['project', 'home']) {
    fs.mkdirSync(path.join(top, place, '.mevedel'));
    fs.symlinkSync('../.maka/skills', path.join(top, place, '.mevedel/skills'));
  }
  const valid = (text) => !/^description: Use when:/m.test(text);
  return {
    ...{ top, count, samples },
    workspace: path.join(top, ROOTS[2]),
    /** Ids of enabled skills that have one copy. */
    loadable: skills
      .filter(({ file }, index) => index % 100 === 1 && valid(fs.readFileSync(file, 'utf8')))
      .map(({ id }) => id),
    /** New text each time, from the library's own bodies. */
    query(length) {
      const text = fs.readFileSync(skills[random(count)].file, 'utf8');
      return `x ${text.slice(text.length / 3).replace(/[^\p{L}]+/gu, ' ')}`.slice(0, length);
    },
    where: placeAt(top),
    dropCache: () => fs.rmSync(path.join(home, '.cache'), { recursive: true, force: true }),
  };
}
