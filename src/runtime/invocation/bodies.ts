import path from 'node:path';
import { formatNumber } from '../wording.ts';
import { fillArguments, hasNumberedPlaceholder } from './arguments.ts';
import type { GraphNode } from './graph.ts';
import { identityOf } from './invocable.ts';
import { INVOCATION_LIMITS } from './limits.ts';
import { codeIn } from './markdown-code.ts';
import { placeholder } from './names.ts';
import { firstCodePoints, replaced, within } from './text-ranges.ts';
import type { PreparedBody } from './types.ts';

const CUT_MARK = `[This skill is cut here, at ${formatNumber(INVOCATION_LIMITS.bodyCodePoints)} characters. The rest is in its SKILL.md.]`;

/** A body as it is sent. Nothing if its arguments would make it longer than `room`. */
export async function prepareBody(
  { skill, body, dependencies, requires }: GraphNode,
  role: PreparedBody['role'],
  given: string,
  room: number,
): Promise<PreparedBody | undefined> {
  // Cut first, so that the user's arguments are never what is lost.
  const kept = firstCodePoints(body, INVOCATION_LIMITS.bodyCodePoints);
  const truncated = kept.length < body.length;
  const attachments = dependencies.map(({ name, start, end }) => ({ start, end, text: placeholder(name, true) }));

  const needsCode = role === 'command' && !skill.traits?.argumentNames && hasNumberedPlaceholder(kept);
  const { replacements, unplaced } =
    role === 'command'
      ? fillArguments(kept, given, skill.traits ?? {}, await codeIn(needsCode ? kept : ''), within(dependencies))
      : { replacements: [], unplaced: '' };
  if (replacements.reduce((length, { text }) => length + text.length, kept.length + unplaced.length) > room)
    return undefined;

  const parts = [
    replaced(kept, [...attachments, ...replacements]),
    truncated && CUT_MARK,
    unplaced && `ARGUMENTS: ${unplaced}`,
  ];
  const text = parts.filter(Boolean).join('\n\n');
  return { ...identityOf(skill), role, folder: path.dirname(skill.path), text, truncated, requires };
}
