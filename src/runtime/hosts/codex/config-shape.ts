import { type KeyPath, valueAt } from '../../key-path.ts';
import { isTable, type Table } from '../../settings/toml.ts';

export interface ShapeFault {
  path: KeyPath;
  /** Completes a sentence that starts with the key. It never quotes the value. */
  problem: string;
}

type Kind = readonly [wanted: string, accepts: (value: unknown) => boolean];

const TABLE: Kind = ['a table', isTable];
/** Where a table has fixed keys, Codex takes an empty array for one that sets none. */
const SECTION: Kind = ['a table', (value) => isTable(value) || (Array.isArray(value) && value.length === 0)];
const ARRAY: Kind = ['an array', Array.isArray];
const TEXT: Kind = ['a string', (value) => typeof value === 'string'];
const SWITCH: Kind = ['true or false', (value) => typeof value === 'boolean'];

/** What Codex demands of the keys that bear on skills. A star is any key or entry. */
const KINDS: Record<string, Kind> = {
  model: TEXT,
  model_context_window: ['a whole number', (value) => typeof value === 'bigint'],
  profile: ['removed, since a profile is now a file of its own', () => false],
  project_root_markers: ARRAY,
  'project_root_markers.*': TEXT,
  projects: TABLE,
  'projects.*': TABLE,
  'projects.*.trust_level': ['"trusted" or "untrusted"', (value) => value === 'trusted' || value === 'untrusted'],
  features: TABLE,
  'features.omit_skill_descriptions': SWITCH,
  'features.compress_skill_paths': SWITCH,
  'features.plugins': SWITCH,
  'features.config_tools': SWITCH,
  plugins: TABLE,
  'plugins.*': SECTION,
  'plugins.*.enabled': SWITCH,
  skills: SECTION,
  'skills.max_context_tokens': ['a whole number above 0', (value) => typeof value === 'bigint' && value > 0],
  'skills.include_instructions': SWITCH,
  'skills.bundled': SECTION,
  'skills.bundled.enabled': SWITCH,
  'skills.config': ARRAY,
  'skills.config.*': TABLE,
  'skills.config.*.name': TEXT,
  'skills.config.*.path': TEXT,
  'skills.config.*.enabled': SWITCH,
};

function pathsMatching(value: unknown, [step, ...rest]: readonly string[], path: KeyPath = []): KeyPath[] {
  if (value === undefined) return [];
  if (step === undefined) return [path];
  const keys =
    step !== '*' ? [step] : Array.isArray(value) ? [...value.keys()] : isTable(value) ? Object.keys(value) : [];
  return keys.flatMap((key) => pathsMatching(valueAt(value, [key]), rest, [...path, key]));
}

export function shapeFaults(table: Table): ShapeFault[] {
  const mistyped = Object.entries(KINDS).flatMap(([pattern, [wanted, accepts]]) =>
    pathsMatching(table, pattern.split('.'))
      .filter((path) => !accepts(valueAt(table, path)))
      .map((path) => ({ path, problem: `must be ${wanted}` })),
  );
  const undecided = pathsMatching(table, ['skills', 'config', '*'])
    .filter((path) => valueAt(table, [...path, 'enabled']) === undefined)
    .map((path) => ({ path, problem: 'lacks the key enabled' }));
  return [...mistyped, ...undecided];
}
