// Where each agent keeps its skills, and the files that make it count as set up.
export const HOSTS = {
  maka: {
    roots: ['project/.maka', 'project/.agents', 'home/.config/Maka/workspaces/default', 'home/.maka', 'home/.agents'],
    files: { '.config/Maka/workspaces/default/runtime.sqlite': '' },
  },
  claude: {
    roots: ['home/.claude', 'project/.claude'],
    files: { '.claude.json': '{}', '.claude/settings.json': '{ "model": "claude-sonnet-4-5" }\n' },
  },
  codex: {
    // It reads at most 2,000 folders of a root.
    roots: ['home/.codex', 'home/.agents', 'project/.agents'],
    files: { '.codex/config.toml': '[features]\nomit_skill_descriptions = false\n' },
  },
  gemini: {
    roots: ['home/.gemini', 'home/.agents', 'project/.agents'],
    files: {
      '.gemini/installation_id': '',
      '.gemini/settings.json': '{ "security": { "folderTrust": { "enabled": false } } }\n',
    },
  },
  opencode: {
    roots: ['home/.config/opencode', 'home/.agents', 'project/.opencode'],
    files: { '.local/share/opencode/auth.json': '{}' },
  },
  openclaw: {
    // It loads at most 200 skills of a root.
    roots: ['home/.openclaw', 'home/.agents', 'home/.openclaw/workspace', 'home/.openclaw/workspace/.agents'],
    files: {
      '.openclaw/state/openclaw.sqlite': '',
      '.openclaw/openclaw.json': '{ update: { checkOnStart: false } }\n',
    },
  },
  niwa: {
    roots: ['home/.niwa', 'home/.agents', 'project/.niwa'],
    files: { '.niwa/plugin-consent.eld': '' },
  },
  copilot: {
    roots: ['home/.copilot', 'home/.agents', 'project/.github'],
    // It switches a project's skills only in a folder that it trusts.
    files: { '.copilot/config.json': (project) => JSON.stringify({ trustedFolders: [project] }) },
  },
  pi: {
    roots: ['home/.pi/agent', 'home/.agents', 'project/.pi'],
    files: { '.pi/agent/auth.json': '{}', '.pi/agent/settings.json': '{ "defaultProjectTrust": "always" }\n' },
  },
  qwen: {
    roots: ['home/.qwen', 'home/.agents', 'project/.qwen'],
    files: { '.qwen/installation_id': '' },
  },
};
