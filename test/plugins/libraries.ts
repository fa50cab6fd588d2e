import { claudeSandbox } from '../hosts/claude-sandbox.ts';

const skills = (...names) =>
  Object.fromEntries(names.map((name) => [`skills/${name}/SKILL.md`, { description: `About ${name}.` }]));

/** Claude Code with four plugins: `kit` and `small` are on, `idle` is off, and `bare` has no skills. */
export function withPlugins() {
  const box = claudeSandbox();
  box.install({ small: skills('tiny'), kit: skills('a', 'b', 'c'), idle: skills('x', 'y', 'z', 'zz'), bare: {} });
  box.writeJson('cache/bare/.claude-plugin/plugin.json', { name: 'bare' });
  box.writeJson('cache/kit/.claude-plugin/plugin.json', { name: 'kit', version: '1.2.0' });
  box.settle('user', { enabledPlugins: { 'small@m': true, 'kit@m': true, 'idle@m': false, 'bare@m': true } });
  return { ...box, ids: async () => (await box.listing()).map((entry) => /^- (\S+?):? /.exec(`${entry} `)[1]) };
}
