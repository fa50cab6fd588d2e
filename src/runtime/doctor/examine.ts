import { digestOf } from '../digest.ts';
import { marksIn } from '../invocation/authored.ts';
import { INVOCATION_LIMITS } from '../invocation/limits.ts';
import { contentHints, encodingOf, firstHidden, textOf } from '../skills/content.ts';
import { splitFrontmatter } from '../skills/frontmatter.ts';
import { parseYamlBlock } from '../skills/yaml.ts';
import { linksIn, scriptsIn } from './references.ts';
import { repairBytes } from './repair.ts';
import { spotsIn } from './spots.ts';
import type { Examination, Remark } from './types.ts';

const MOST_HIDDEN = 20;

/** The slow part of a checkup, and the only one that loads a parser. */
export async function examine(bytes: Buffer): Promise<Examination> {
  const text = textOf(bytes);
  const { slips, doubt, bytes: repaired } = repairBytes(bytes);
  const split = splitFrontmatter(text);
  const bodyStart = split.kind === 'block' ? split.bodyStart : 0;
  const [head, body] = [text.slice(0, bodyStart), text.slice(bodyStart)];
  const spotAt = spotsIn(text);
  const meant = splitFrontmatter(repaired.toString());
  const lossy = encodingOf(bytes) === 'utf-8' && contentHints(bytes, text).find(({ code }) => code === 'not_utf8');
  return {
    digest: digestOf(bytes),
    isLabelled: meant.kind !== 'missing' && /^(name|description) *:/m.test(meant.yaml),
    slips,
    doubt,
    remarks: [
      ...(lossy ? [{ ...lossy, remedy: undefined }] : []),
      ...hiddenIn(text),
      ...(split.kind === 'block' ? hiddenByEscapes(split.yaml) : []),
    ],
    requirements: Array.from(
      head.matchAll(/^required-(tools|capabilities)(?=:(?![ \t]*\[\]))/gm),
      ({ 0: field, index }) => ({
        field,
        line: spotAt(index, 0).line,
      }),
    ),
    links: (await linksIn(body)).map(({ target, start, length }) => ({ target, ...spotAt(bodyStart + start, length) })),
    scripts: scriptsIn(body),
    marks: (await marksIn(body))
      .slice(0, INVOCATION_LIMITS.bodies)
      .map((mark) => ({ ...mark, ...spotAt(bodyStart + mark.start, 0) })),
  };
}

const HIDDEN = { severity: 'warning', code: 'hidden_characters' } as const;

/** The first on each line. */
function hiddenIn(text: string): Remark[] {
  const remarks: Remark[] = [];
  const spotAt = spotsIn(text);
  for (let from = 0; from >= 0 && remarks.length < MOST_HIDDEN; ) {
    const hidden = firstHidden(text.slice(from));
    if (!hidden) break;
    remarks.push({ ...HIDDEN, message: hidden.message, ...spotAt(from + hidden.offset, hidden.length) });
    from = text.indexOf('\n', from + hidden.offset);
  }
  return remarks;
}

/** Between double quotes, `\e` and `\u200B` give such characters too. */
function hiddenByEscapes(yaml: string): Remark[] {
  const block = yaml.includes('\\') && !firstHidden(yaml) ? parseYamlBlock(yaml, { lenient: true }) : undefined;
  if (!block?.ok) return [];
  return Object.entries(block.fields).flatMap(([key, value]) => {
    const hidden = typeof value === 'string' && firstHidden(value);
    return hidden ? { ...HIDDEN, message: hidden.message, line: block.lineOf.get(key) } : [];
  });
}
