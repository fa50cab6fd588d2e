// One of each kind of file that skilltop reads, for any host.
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { digestOf } from '../../src/runtime/disk/files.ts';
import { appendToTrace } from '../../src/runtime/features/receipts/events.ts';
import { asciiJson } from '../../src/runtime/model/json.ts';
import { libraryOf } from '../runtime/helpers.ts';
import { createRunTrace } from '../support/run-trace.mjs';
import { claudeRecords, iso, lines } from '../usage/records.ts';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** What only one host reads, by its place below the top. `word` goes wherever a stranger's text can. */
const OWN_FILES = {
  maka({ workspace }, { word, ref, text }) {
    const { database, add } = createRunTrace(workspace);
    add('skill_loaded', { skillRef: ref, skillId: word, skillName: word, invocation: word });
    add('skill_load_failed', { request: word, reason: word });
    add('skill_searched', { query: word, matches: [{ ref: word }] });
    database.close();
    const [source, digest] = [text('managed'), digestOf(Buffer.from(text('managed')))];
    return {
      'home/.maka/skill-sources/managed/SKILL.md': source,
      'home/workspace/skills/managed/SKILL.md': source,
      'home/workspace/skills/managed/skill.lock.json': json({
        ...{ schemaVersion: 1, id: 'managed', sourceType: 'managed', sourceName: 'local-library', sourceVersion: '1' },
        ...{ sourceId: 'managed', contentSha256: digest, sourceContentSha256: digest },
      }),
    };
  },
  claude: ({ top, project }, { word, id, file, text }) => ({
    'home/.claude.json': json({ skillUsage: { other: { usageCount: 2, lastUsedAt: Date.now() } } }),
    'home/.claude/settings.json': json({ model: word, enabledPlugins: { 'kit@m': true, [`${word}@m`]: true } }),
    'home/.claude/commands/command.md': text('command'),
    'home/.claude/plugins/installed_plugins.json': json({
      version: 2,
      plugins: { 'kit@m': [{ scope: 'user', version: word, installPath: path.join(top, 'kit') }] },
    }),
    'home/.claude/plugins/known_marketplaces.json': json({
      m: { source: { source: 'git' }, installLocation: path.join(top, 'market') },
    }),
    'market/.claude-plugin/marketplace.json': json({ plugins: [{ name: 'kit', source: './kit' }] }),
    'kit/.claude-plugin/plugin.json': json({ name: 'kit', description: word }),
    'kit/skills/tool/SKILL.md': text('tool'),
    [`home/.claude/projects/${project.replace(/[^a-z\d]/gi, '-')}/one.jsonl`]: lines(
      claudeRecords(project, Date.now()).call(id, file),
      {
        ...{ type: 'attachment', timestamp: iso(Date.now()), cwd: project, version: word },
        attachment: { type: 'skill_listing', isInitial: true, content: `- ${word}: ${word}`, names: [word] },
      },
    ),
  }),
  codex({ project }, { word, id, file, text }) {
    const line = (type, payload) => ({ timestamp: iso(Date.now()), type, payload });
    const message = (role, text) => line('response_item', { type: 'message', role, content: [{ text }] });
    return {
      'home/.codex/config.toml': `model = ${JSON.stringify(word).replaceAll('\x7f', '')}\n\n[projects.${JSON.stringify(project)}]\ntrust_level = "trusted"\n`,
      'home/.codex/skills/other/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n',
      'home/.codex/skills/kit/.codex-plugin/plugin.json': json({ name: word }),
      'home/.codex/skills/kit/tool/SKILL.md': text('tool'),
      'home/.codex/sessions/2030/06/14/rollout-1.jsonl': lines(
        line('session_meta', { cwd: project, cli_version: word }),
        message(
          'developer',
          `<skills_instructions>\n### Available skills\n- ${word}: x (file: /${word})\n</skills_instructions>`,
        ),
        message('user', `<skill>\n<name>${id}</name>\n<path>${file}</path>\nDo it.`),
      ),
    };
  },
  pi: ({ project }, { word, id, text }) => ({
    'home/.pi/agent/settings.json': json({ skills: [`!${word}`], packages: ['npm:kit', `npm:${word}`] }),
    'home/.pi/agent/trust.json': json({ [project]: true }),
    'home/.pi/agent/skills/.gitignore': word,
    'home/.pi/agent/npm/node_modules/kit/package.json': json({ version: word, pi: { skills: ['skills/*'] } }),
    'home/.pi/agent/npm/node_modules/kit/skills/tool/SKILL.md': text('tool'),
    [`home/.pi/agent/sessions/-${project.replaceAll('/', '-')}--/1.jsonl`]: lines(
      { type: 'session', cwd: project },
      {
        timestamp: iso(Date.now()),
        message: { sections: { skills: `  <skill>\n    <name>${word}</name>\n\n  </skill>` } },
      },
      {
        id: '1',
        timestamp: iso(Date.now()),
        message: {
          role: 'user',
          content: [{ text: `<skill name="${id}" location="~/.pi/agent/skills/${id}/SKILL.md">` }],
        },
      },
    ),
  }),
  copilot: ({ top, project }, { word, id, file, text }) => ({
    'home/.copilot/config.json': json({
      trustedFolders: [project],
      installedPlugins: [{ name: 'kit', marketplace: 'm', version: word, enabled: true, cache_path: `${top}/kit` }],
    }),
    'home/.copilot/settings.json': json({ disabledSkills: [`x${word}`] }),
    'kit/plugin.json': json({ name: 'kit', description: word }),
    'kit/skills/tool/SKILL.md': text('tool'),
    'project/.claude/commands/command.md': text('command'),
    'home/.copilot/session-state/1/events.jsonl': lines(
      ...Object.entries({
        'session.start': { copilotVersion: word, context: { cwd: project } },
        'system.message': {
          content: `<available_skills>\n<skill>\n  <name>${word}</name>\n</skill>\n</available_skills>`,
        },
        'skill.invoked': { name: id, path: file },
      }).map(([type, data]) => ({ type, data, id: type, timestamp: iso(Date.now()) })),
    ),
  }),
  openclaw: (_, { word, text }) => ({
    'home/.openclaw/openclaw.json': json({ $include: 'more.json5', agents: { defaults: { model: `p/${word}` } } }),
    'home/.openclaw/more.json5': json({ skills: { entries: { [`x${word}`]: { enabled: false } } } }),
    'home/.openclaw/.env': `KEY=${word}\n`,
    'home/.openclaw/skills/other/.openclaw/source-origin.json': json({ slug: word }),
    'home/.openclaw/skills/gated/SKILL.md': text('gated').replace(
      '\n---',
      () => `\nmetadata: ${asciiJson({ openclaw: { requires: { env: [word], bins: [word] } } })}\n---`,
    ),
  }),
  qwen: ({ project }, { word, id, text }) => ({
    'home/.qwen/settings.json': json({ skills: { disabled: [`x${word}`] } }),
    'home/.qwen/trustedFolders.json': json({ [project]: 'TRUST_FOLDER' }),
    'home/.qwen/commands/command.md': text('command'),
    'home/.qwen/extensions/kit/qwen-extension.json': json({ name: 'kit', version: word }),
    'home/.qwen/extensions/kit/skills/tool/SKILL.md': text('tool'),
    'home/.qwen/projects/here/chats/1.jsonl': lines({
      ...{ uuid: '1', type: 'system', cwd: project, timestamp: iso(Date.now()) },
      systemPayload: { rawCommand: `/${id} ${word}`, outputHistoryItems: [] },
    }),
  }),
  gemini: ({ project }, { word, id, text }) => ({
    'home/.gemini/settings.json': json({ model: { name: word } }),
    'home/.gemini/trustedFolders.json': json({ [project]: 'TRUST_FOLDER' }),
    'home/.gemini/projects.json': json({ projects: { [project]: 'here' } }),
    'home/.gemini/extensions/extension-enablement.json': json({ kit: { overrides: ['!/*'] } }),
    'home/.gemini/extensions/kit/gemini-extension.json': json({ name: 'kit', version: word }),
    'home/.gemini/extensions/kit/.gemini-extension-install.json': json({ type: 'git', source: word }),
    'home/.gemini/extensions/kit/skills/tool/SKILL.md': text('tool'),
    'home/.gemini/tmp/here/chats/session-1.jsonl': lines({
      ...{ id: '1', type: 'gemini' },
      toolCalls: [
        { id: '1', name: 'activate_skill', args: { name: id }, status: 'success', timestamp: iso(Date.now()) },
      ],
    }),
  }),
  opencode({ write }, { word, id }) {
    const database = new DatabaseSync(write('home/.local/share/opencode/opencode.db', ''));
    database.exec(`CREATE TABLE session (id TEXT PRIMARY KEY, directory TEXT);
      CREATE TABLE part (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT)`);
    const call = { type: 'tool', tool: 'skill', state: { status: 'completed', input: { name: id } } };
    database.prepare("INSERT INTO part VALUES ('1', 1, ?, ?)").run(Date.now(), JSON.stringify(call));
    database.close();
    return {
      'home/.config/opencode/opencode.json': json({
        model: `p/${word}`,
        permission: { skill: { [`x${word}`]: 'deny' } },
      }),
      'home/.config/opencode/agent/build.md': '---\npermission:\n  skill:\n    other: deny\n---\nBuild.\n',
      'home/.cache/opencode/models.json': json({ p: { models: { [word]: { limit: { context: 100_000 } } } } }),
    };
  },
};

/** The skill `ref` has a copy in the project, and beside it lie `other` and `off`, which is switched off. */
export async function furnished(host, { id = 'alpha', word = 'plain' } = {}) {
  const box = libraryOf(host.id);
  const refOf = (name, scope = 'user') => `${scope}:${host.ownSource}:${name}`;
  // Escaped, since some readers refuse a raw control character.
  const quoted = (value) => (/^[\w .]+$/.test(value) ? value : asciiJson(value).replaceAll('\x7f', '\\x7f'));
  // niwa refuses a skill that names a tool which it lacks.
  const text = (name) => `---
name: ${quoted(name)}
description: ${quoted(`About ${word}.`)}
${host.id === 'mevedel' ? 'tags' : 'allowed-tools'}:
  - ${quoted(word)}
argument-hint: ${quoted(word)}
${quoted(`x${word}`)}: ${quoted(word)}
---
# ${word}

See [it](${word}.md) and \`${word}\`.
`;
  fs.mkdirSync(path.join(box.project, '.git'));
  const ref = refOf(id);
  const file = box.skill(ref, text(id));
  box.write(path.join(path.dirname(file), `${word}.txt`), word);
  for (const name of ['other', 'off']) box.skill(refOf(name), text(name));
  const own = OWN_FILES[host.id]?.(box, { word, id, ref, file, text }) ?? {};
  for (const [place, content] of Object.entries(own)) box.write(place, content);
  const inProject = host.roots(box.env).find(({ scope, source }) => scope === 'project' && source === host.ownSource);
  box.write(path.join(inProject?.path ?? box.project, 'local/SKILL.md'), text('local'));
  const source = path.dirname(box.write(`downloads ${word}/gift/SKILL.md`, text('gift')));
  box.write(path.join(source, `${word}.txt`), word);
  await box.change('disable', refOf('off'));
  box.write(
    'home/.local/state/skilltop/picks.json',
    json({ version: 1, windows: { [host.id]: { contextWindow: 150_000, model: word } } }),
  );
  appendToTrace(box.env, host.id, { type: 'skill_load_failed', data: { request: word, reason: word } });
  return { ...box, ref, refOf, file, source, text };
}

export const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name));
