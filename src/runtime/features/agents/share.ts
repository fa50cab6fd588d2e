import path from 'node:path';
import { copiesOf } from '../../catalog/rows.ts';
import { resolveLinks } from '../../disk/files.ts';
import { resolveWriteTarget } from '../../disk/write-target.ts';
import { isInside, shortPath } from '../../model/environment.ts';
import type { Content, Plan } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { VERDICT_WORDS } from '../../model/row.ts';
import { describeOwner, type Root, SKILL_FILE } from '../../model/skill.ts';
import { checkReadable } from '../lifecycle/add.ts';
import { planFolderCopy } from '../lifecycle/folder-contents.ts';
import { chooseRoot } from '../lifecycle/locations.ts';
import type { Cell, GridRow } from './grid.ts';

export interface Sharing {
  /** By default, that of the skill. */
  scope?: string;
  /** Also where a link would do. */
  copy?: boolean;
}

function whyNot({ first, key, cells }: GridRow, { view, verdict, rows: [own] }: Cell): string | undefined {
  if (own) return `${view.host.label} sees ${first.id} already, as ${own.key}. It is ${VERDICT_WORDS[verdict]} there.`;
  const folder = path.dirname(first.path);
  const isRoot = cells.some(({ view }) => view.host.roots(view.env).some((root) => root.path === folder));
  if (path.basename(first.path) === SKILL_FILE && !isRoot) return undefined;
  return `${shortPath(view.env, key)} has no skill folder of its own to share.`;
}

function contentFor({ first, key }: GridRow, { view: { host, env } }: Cell, root: Root, copy = false): Result<Content> {
  const folder = resolveLinks(path.dirname(first.path));
  const isFileLinked = path.dirname(key) !== folder;
  // A folder that is not the user's may go with the next update.
  if (copy || isFileLinked || !host.abilities.links || describeOwner(first.skill)) return planFolderCopy(folder);
  // Within a project the link is relative, so that it holds in every clone.
  const isInProject =
    root.scope === 'project' && env.project !== undefined && isInside(resolveLinks(env.project), folder);
  return ok({ linkTo: isInProject ? path.relative(resolveWriteTarget(root.path), folder) : folder });
}

/** What the new entry means for one agent that reads its root. */
function noteFor({ first }: GridRow, cell: Cell, isTarget: boolean, isLink: boolean): string[] {
  const { host } = cell.view;
  const twin = cell.rows[0] ?? copiesOf(cell.view, first.id)[0];
  if (!isTarget && isLink && !host.abilities.links) return [];
  const reads = isTarget ? host.label : `${host.label} reads that folder too, and`;
  if (twin) return [`${reads} has ${twin.key} already, so the new entry is a duplicate for it.`];
  return isTarget ? [] : [`${reads} will get the skill as well.`];
}

/** Puts a link or a copy where the agent of `column` looks. */
export async function planShare(row: GridRow, column: number, { scope, copy }: Sharing = {}): Promise<Result<Plan>> {
  const cell = row.cells[column] as Cell;
  const { host, env } = cell.view;
  const cause = whyNot(row, cell);
  if (cause) return refuse('not_shareable', cause);
  const readable = await checkReadable(host, row.first.path, row.first.id);
  if (!readable.ok) return readable;

  const root = chooseRoot(cell.view, { scope: scope ?? (row.first.scope === 'project' ? 'project' : 'user') });
  if (!root.ok) return root;
  const place = path.join(root.value.path, path.basename(path.dirname(row.first.path)));
  const content = contentFor(row, cell, root.value, copy);
  if (!content.ok) return content;
  const isLink = 'linkTo' in content.value;
  const realRoot = resolveLinks(root.value.path);
  const readers = row.cells.filter(({ view }) =>
    view.host.roots(env).some((read) => resolveLinks(read.path) === realRoot),
  );
  return ok({
    action: 'share',
    subject: `${row.first.id} with ${host.label}`,
    refs: [row.first.key],
    notes: [
      ...(isLink ? [] : ['It is a copy, so later edits to one do not reach the other.']),
      ...readers.flatMap((reader) => noteFor(row, reader, reader === cell, isLink)),
    ],
    edits: [],
    moves: [{ kind: 'create', path: place, content: content.value }],
  });
}
