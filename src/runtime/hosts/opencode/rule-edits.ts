// Changes to the permission rules of one config file.
import type { KeyChange } from '../../changes/plan.ts';
import { valueAt } from '../../key-path.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { editJson } from '../../settings/json-edit.ts';
import { type Config, configOf, mergedSettings, type Source } from './config.ts';
import { asTable, type Document, parseDocument, parseJsonc, permissionOfTools, recordAt } from './document.ts';
import { keyFor, ruleFinder, TOOL } from './rules.ts';

export type Action = 'allow' | 'deny';

/** A change of one key, which must also come after its siblings if `last` is set. */
export interface RuleChange extends KeyChange {
  last?: boolean;
}

/** What happens in one table of rules: the one for every agent, or the default agent's own. */
export interface TableEdit {
  agent?: string;
  /** Names that lose a key that says the opposite. */
  drop: readonly string[];
  /** Names that get a key. */
  put: readonly string[];
}

const ownerPath = (agent?: string) => (agent === undefined ? [] : ['agent', agent]);

/** A table takes the place of a lone word, in its own file or a lower one. So it has to begin with that word. */
function wordReplaced({ sources }: Config, target: Source, agent: string | undefined): unknown {
  const owner = recordAt(mergedSettings(sources.slice(0, sources.indexOf(target) + 1)), ...ownerPath(agent));
  return valueAt(owner, ['permission', TOOL]) ?? permissionOfTools(owner)[TOOL];
}

export function changesFor(
  config: Config,
  target: Source,
  action: Action,
  { agent, drop, put }: TableEdit,
): RuleChange[] {
  const permissionPath = [...ownerPath(agent), 'permission'];
  const tablePath = [...permissionPath, TOOL];
  const permission = valueAt(target.document, permissionPath);
  const word = wordReplaced(config, target, agent);
  if (typeof permission === 'string' || typeof word === 'string') {
    if (put.length === 0) return [];
    const table: Document = {
      ...(typeof word === 'string' && asTable(word)),
      ...Object.fromEntries(put.map((name) => [keyFor(name), action])),
    };
    return typeof permission === 'string'
      ? [{ path: permissionPath, before: permission, after: { ...asTable(permission), [TOOL]: table } }]
      : [{ path: tablePath, before: valueAt(permission, [TOOL]), after: table }];
  }

  const table = recordAt(target.document, ...tablePath);
  const changes = new Map<string, RuleChange>();
  for (const key of drop.map(keyFor)) {
    const before = valueAt(table, [key]);
    if (before !== undefined && (before === 'deny') !== (action === 'deny'))
      changes.set(key, { path: [...tablePath, key], before });
  }
  for (const name of put) {
    const key = keyFor(name);
    const present = valueAt(table, [key]);
    // Such a key had no effect where it stood, so an undo that cannot put it back there removes it.
    const before = present === action ? undefined : present;
    const last = present !== undefined && ruleFinder(config.rules)(name)?.key !== key;
    changes.set(key, { path: [...tablePath, key], before, after: action, last });
  }
  return [...changes.values()];
}

/** The file with the changes made, as OpenCode would read its new bytes. */
export function editSource(target: Source, changes: readonly RuleChange[]): Result<Source> {
  const before = target.bytes?.toString() ?? '';
  if (!parseJsonc(before).ok)
    return refuse('not_editable', `${target.shown} is JSON only once its {env:...} is filled in.`, 'Edit it by hand.');
  const text = editJson(before, changes);
  const read = parseDocument(text, target.variables ?? {});
  if (!read.ok) return refuse(read.reason, `${target.shown} cannot be edited: ${read.message}.`);
  return ok({ ...target, bytes: Buffer.from(text), document: read.value });
}

export const withSource = ({ sources }: Config, edited: Source) =>
  configOf(sources.map((source) => (source.path === edited.path ? edited : source)));
