// What Claude Code takes from a skill, a command or a workflow for its listing, and from an agent's file.

import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { type ReadStart, readStart } from '../../files.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { isYes, lineAt, readHead, traitsOf } from '../../skills/frontmatter.ts';
import { buildMetadata, toolList } from '../../skills/reader.ts';
import { excerpt } from '../../wording.ts';
import { type Frontmatter, readFrontmatter } from './frontmatter.ts';
import { capped, DEFAULT_CAP, widthOf } from './measure.ts';
import type { AgentFields, Reading, Wording } from './own.ts';
import { LABEL } from './places.ts';
import { LARGEST_FILE } from './roots.ts';
import { withoutBom } from './settings-file.ts';

const LONGEST_FALLBACK = 100;
const FIELDS_THAT_COUNT = /^(name|description|when[-_]to[-_]use|disable[-_]model[-_]invocation|paths)$/i;
const SPELLINGS = new Set(['name', 'description', 'when_to_use', 'disable-model-invocation', 'paths']);

const scalarText = (value: unknown) => (value === undefined || typeof value === 'object' ? '' : String(value));

/** The client's reading of a skill, a command file or a workflow. It refuses none of them. */
export function readMetadata(file: string, read: ReadStart): Reading {
  const head = interpret(file, readHead(file, read, LARGEST_FILE));
  const isComplete = head.whole || (head.reading.issues.length === 0 && !head.usedBody);
  return isComplete ? head.reading : interpret(file, read(file, LARGEST_FILE)).reading;
}

/** A command whose text stands in a plugin's manifest. */
export const readInlineCommand = (text: string): Reading =>
  readMetadata('command.md', () => ({ bytes: Buffer.from(text), whole: true }));

/** A manifest's description takes the place of the file's, and leaves `when_to_use`. */
export function withDescription(reading: Reading, given: string): Reading {
  const { wording } = reading;
  const description = given.trim();
  const text = listingText(description) + (wording.text?.slice(wording.joinedAt ?? Number.POSITIVE_INFINITY) ?? '');
  return {
    ...reading,
    description,
    hints: reading.hints.filter(({ code }) => code !== 'description_from_body'),
    wording: { ...wording, text, width: widthOf(capped(text, DEFAULT_CAP)), undescribed: undefined },
  };
}

export function readAgentFields(file: string): AgentFields {
  let fields: Frontmatter['fields'] = {};
  try {
    const { bytes } = readStart(file, LARGEST_FILE);
    ({ fields } = readFrontmatter(bytes, withoutBom(bytes).replaceAll('\r\n', '\n')));
  } catch {
    // The client passes over an agent that it cannot read.
  }
  // An item of a YAML list may itself name several tools.
  const toolsIn = (value: unknown) => toolList(toolList(value).join()).map((tool) => tool.replace(/\(.*/s, ''));
  const isAllowed =
    fields.tools === undefined || toolsIn(fields.tools).some((tool) => tool === 'Skill' || tool === '*');
  const model = scalarText(fields.model).trim();
  return {
    name: scalarText(fields.name) || undefined,
    isDescribed: scalarText(fields.description) !== '',
    model: /^(inherit)?$/i.test(model) ? undefined : model,
    hasSkillTool: isAllowed && !toolsIn(fields.disallowedTools).includes('Skill'),
  };
}

function firstLineOf(text: string, bodyStart: number): { text: string; line: number } | undefined {
  const found = /\S[^\n]*/.exec(text.slice(bodyStart));
  if (!found) return undefined;
  const line = found[0].trim().replace(/^#+\s+/, '');
  return {
    text: line.length > LONGEST_FALLBACK ? `${line.slice(0, LONGEST_FALLBACK - 3)}...` : line,
    line: lineAt(text, bodyStart + found.index),
  };
}

function hiddenBy(fields: Frontmatter['fields']): Wording['hidden'] {
  if (isYes(fields['disable-model-invocation'])) return 'manual';
  const globs = traitsOf({ paths: fields.paths })?.paths ?? [];
  return globs.some((glob) => !/^\/?\*\*$/.test(glob)) ? 'dormant' : undefined;
}

function interpret(file: string, { bytes, whole }: ReturnType<ReadStart>) {
  const source = withoutBom(bytes).replaceAll('\r\n', '\n');
  const { fields, lineOf, bodyStart, meant, issues, hints }: Frontmatter = file.endsWith('.js')
    ? { fields: workflowFields(source), bodyStart: source.length, issues: [], hints: [] }
    : readFrontmatter(bytes, source);

  const ownDescription = scalarText(fields.description).trim();
  const standIn = ownDescription ? undefined : firstLineOf(source, bodyStart);
  const description =
    ownDescription || standIn?.text || (path.basename(file) === SKILL_FILE ? 'Skill' : 'Custom command');
  if (!ownDescription) {
    const message = `${LABEL} reads no description in it, so "${excerpt(description)}" stands in.`;
    hints.push({ code: 'description_from_body', severity: 'warning', message, line: standIn?.line ?? 1 });
  }
  for (const key of Object.keys(fields)) {
    if (!FIELDS_THAT_COUNT.test(key) || SPELLINGS.has(key)) continue;
    const right = [...SPELLINGS].find((spelling) => spelling.length === key.length);
    const message = `${LABEL} ignores "${key}". It counts only when written ${right}.`;
    issues.push({ code: 'miswritten_field', severity: 'warning', field: key, message, line: lineOf?.get(key) ?? 1 });
  }

  const whenToUse = String(fields.when_to_use ?? '');
  const text = listingText(whenToUse ? `${description} - ${whenToUse}` : description);
  const shown = meant || description;
  const name = scalarText(fields.name);
  const reading: Reading = Object.assign(buildMetadata({ name, description: shown }, fields, issues, hints), {
    wording: {
      text: text === shown ? undefined : text,
      joinedAt: whenToUse ? listingText(description).length : undefined,
      width: widthOf(capped(text, DEFAULT_CAP)),
      alias: /^[\w.:\u0080-\uFFFF-]+$/.test(name) && !/\s/.test(name) && listingText(name) === name ? name : undefined,
      hidden: hiddenBy(fields),
      undescribed: ownDescription || whenToUse ? undefined : (true as const),
    },
  });
  return { reading, whole, usedBody: !ownDescription };
}

const META = /export\s+const\s+meta\s*=\s*\{/;

/** The text fields of a saved workflow's `meta`, under the names that frontmatter has for them. It is never run. */
function workflowFields(source: string): Record<string, string | undefined> {
  const start = source.search(META);
  const meta = start < 0 ? '' : source.slice(start);
  const field = (key: string) =>
    new RegExp(String.raw`[{,\s]["']?${key}["']?\s*:\s*(["'\x60])((?:\\.|(?!\1)[^\\])*)\1`)
      .exec(meta)?.[2]
      ?.replace(/\\(.)/g, (_, escaped: string) => ('nrt'.includes(escaped) ? '\n' : escaped));
  return { name: field('name'), description: field('description'), when_to_use: field('whenToUse') };
}

const { raw } = String;

const INVISIBLE = raw`[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]`;
/** Arabic, Syriac and the Indic scripts. */
const JOINING = raw`[\u0600-\u074F\u0900-\u0DFF]`;
const PART_OF_A_GLYPH = [
  raw`(?<=\p{Emoji})[\uFE0E\uFE0F]`,
  raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}\uFE0F])\u200D(?=\p{Extended_Pictographic})`,
  raw`(?<=\u{1F3F4}[\u{E0061}-\u{E007A}]{0,5})[\u{E0061}-\u{E007A}\u{E007F}]`,
  raw`(?<=${JOINING})[\u200C\u200D](?=${JOINING})`,
].join('|');

// Built from text, since V8 would check such a literal at every start of every command.
const INVISIBLE_RUN = new RegExp(`(?:(?=${INVISIBLE})(?!${PART_OF_A_GLYPH}).)+`, 'gsu');

/** A description as the client puts it in the listing, before the cap. */
function listingText(text: string): string {
  const visible = /^[ -~]*$/.test(text) ? text : stripVTControlCharacters(text).replace(INVISIBLE_RUN, ' ');
  return visible.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
