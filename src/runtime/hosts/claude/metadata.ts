// How Claude Code parses frontmatter, and what it takes from a skill, a command, a workflow or an agent's file.
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { type ReadStart, readStart } from '../../disk/files.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import type { Problem } from '../../model/problem.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { diagnoseLost, diagnoseUnclosed, diagnoseYaml, salvageLabels } from '../../scan/diagnose.ts';
import { isYes, lineAt, readHead, splitFrontmatter, traitsOf } from '../../scan/frontmatter.ts';
import { buildMetadata, findMiswrittenFields, toolList } from '../../scan/reader.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import { decodeWithoutBom } from '../../settings/json.ts';
import { capped, DEFAULT_CAP, widthOf } from './catalog.ts';
import { LABEL, LARGEST_FILE } from './paths.ts';
import type { AgentFields, ClaudeMetadata, ListingFields } from './types.ts';

/** The client never refuses a file. Where it cannot parse the frontmatter, the file simply has no fields. */
interface Frontmatter {
  fields: Record<string, unknown>;
  lineOf?: ReadonlyMap<string, number>;
  /** The offset at which the client takes the body to begin. */
  bodyStart: number;
  /** The description that the author meant, where the client loses it. */
  intended?: string;
  issues: Problem[];
  hints: Problem[];
}

const OPENING = /^---[^\S\n]*\n/;
const FENCE = '---';

const warning = (code: string, line: number, message: string): Problem => ({
  code,
  severity: 'warning',
  field: 'frontmatter',
  message,
  line,
});

/** The result for frontmatter that the client cannot read. It still loads the skill, and tells no one. */
const withoutFields = (
  code: string,
  fault: { message: string; line: number; description?: string },
  bodyStart = 0,
) => ({
  fields: {},
  bodyStart,
  intended: fault.description,
  issues: [warning(code, fault.line, `${fault.message} As it is, ${LABEL} reads none of its fields.`)],
  hints: [],
});

/** The client's one retry: it quotes each top-level value that looks troublesome, and turns tabs into spaces. */
function repairYaml(yaml: string): string {
  const quoted = yaml.replace(/^([A-Za-z_-]+):[ \t]+(.+)$/gm, (line, key: string, value: string) => {
    const isQuotedOrList = /^(["']).*\1$/.test(value) || (/^\[.*\]$/.test(value) && parseYamlBlock(line).ok);
    return !isQuotedOrList && /: |^,|[!#%&*>@[\]`{|}]/.test(value) ? `${key}: ${JSON.stringify(value)}` : line;
  });
  return quoted.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

function parseBlock(yaml: string, bodyStart: number): Frontmatter {
  if (!/^[ \t]*[^#\s]/m.test(yaml)) return { fields: {}, bodyStart, issues: [], hints: [] };
  const block = parseYamlBlock(yaml, { lenient: true });
  if (block.ok) return { ...block, bodyStart, issues: [] };
  const diagnosis = diagnoseYaml(yaml, block.fault);
  const retry = parseYamlBlock(repairYaml(yaml), { lenient: true });
  if (!retry.ok) return withoutFields('malformed_frontmatter', diagnosis, bodyStart);
  const message = `${diagnosis.message} ${LABEL} repairs this as it reads, but it is not valid YAML.`;
  return {
    ...retry,
    bodyStart,
    issues: [],
    hints: [{ code: 'repaired_yaml', severity: 'warning', message, line: diagnosis.line }],
  };
}

/** The result for a file that does not start with ---. */
function diagnoseNoOpening(bytes: Buffer): Frontmatter {
  const lost = diagnoseLost(bytes);
  return lost ? withoutFields(lost.code, lost) : { fields: {}, bodyStart: 0, issues: [], hints: [] };
}

/** The `bodyStart` that `parseFrontmatter` would give, without its cost. */
export function findBody(text: string): number {
  const start = OPENING.exec(text)?.[0].length;
  const end = start === undefined ? -1 : text.indexOf(FENCE, start);
  return end < 0 ? 0 : end + FENCE.length;
}

/** `text` is `bytes` decoded, without a BOM and with line feeds. The block ends at the first `---`, wherever that is. */
export function parseFrontmatter(bytes: Buffer, text: string): Frontmatter {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return diagnoseNoOpening(bytes);
  const end = text.indexOf(FENCE, start);
  if (end < 0) return withoutFields('malformed_frontmatter', diagnoseUnclosed(text.slice(start), true));
  const bodyStart = end + FENCE.length;
  if (end > LIMITS.frontmatterBytes) {
    const message = `The frontmatter is over the ${describeBytes(LIMITS.frontmatterBytes)} that skilltop reads, so its entry may differ.`;
    return { fields: {}, bodyStart, issues: [warning('frontmatter_too_long', 1, message)], hints: [] };
  }
  const read = parseBlock(text.slice(start, end), bodyStart);
  if (text[end - 1] === '\n') return read;

  const message = `${LABEL} ends the frontmatter at the --- inside this line, and loses the rest. Use another dash there.`;
  const intended = splitFrontmatter(text);
  return {
    ...read,
    intended: intended.kind === 'block' ? salvageLabels(intended.yaml).description : undefined,
    issues: [warning('frontmatter_cut_short', lineAt(text, end), message), ...read.issues],
  };
}

/** The client cuts a description that it takes from the body at this length. */
const LONGEST_FALLBACK = 100;
/** The fields that the client acts on, each with what follows when it is lost. */
const FIELDS = {
  name: '',
  description: '',
  when_to_use: 'the model never reads this text',
  'disable-model-invocation': 'the model can invoke the skill',
  'user-invocable': 'the skill stays in the / menu',
  'allowed-tools': 'these tools still need approval',
  'argument-hint': 'the / menu shows no hint',
  arguments: 'no argument gets a name',
  paths: 'the skill is always listed',
  model: '',
  effort: '',
  context: '',
  agent: '',
  hooks: 'these hooks never run',
};

const decode = (bytes: Buffer) => decodeWithoutBom(bytes).replaceAll('\r\n', '\n');

const scalarText = (value: unknown) => (value === undefined || typeof value === 'object' ? '' : String(value));

/**
 * Reads a skill, a command or a workflow. The start of the file is enough unless the frontmatter is faulty or the body
 * must give the description.
 */
export function readMetadata(file: string, read: ReadStart): ClaudeMetadata {
  const head = parseFile(file, readHead(file, read, LARGEST_FILE));
  const isComplete = head.whole || (head.metadata.issues.length === 0 && !head.usedBody);
  return isComplete ? head.metadata : parseFile(file, read(file, LARGEST_FILE)).metadata;
}

/** A command whose text stands in a plugin's manifest. */
export const readInlineCommand = (text: string): ClaudeMetadata =>
  readMetadata('command.md', () => ({ bytes: Buffer.from(text), whole: true }));

/** Replaces the file's description with the one from a plugin's manifest, and keeps its `when_to_use`. */
export function withDescription(metadata: ClaudeMetadata, given: string): ClaudeMetadata {
  const { listing } = metadata;
  const description = given.trim();
  const text = listingText(description) + (listing.text?.slice(listing.joinedAt ?? Number.POSITIVE_INFINITY) ?? '');
  return {
    ...metadata,
    description,
    hints: metadata.hints.filter(({ code }) => code !== 'description_from_body'),
    listing: { ...listing, text, width: widthOf(capped(text, DEFAULT_CAP)), undescribed: undefined },
  };
}

export function readAgentFields(file: string): AgentFields {
  let fields: Frontmatter['fields'] = {};
  try {
    const { bytes } = readStart(file, LARGEST_FILE);
    ({ fields } = parseFrontmatter(bytes, decode(bytes)));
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

/** The first line of the body, which stands in for a missing description. */
function firstBodyLine(text: string, bodyStart: number): { text: string; line: number } | undefined {
  const found = /\S[^\n]*/.exec(text.slice(bodyStart));
  if (!found) return undefined;
  const line = found[0].trim().replace(/^#+\s+/, '');
  return {
    text: line.length > LONGEST_FALLBACK ? `${line.slice(0, LONGEST_FALLBACK - 3)}...` : line,
    line: lineAt(text, bodyStart + found.index),
  };
}

function whyHidden(fields: Frontmatter['fields']): ListingFields['hidden'] {
  if (isYes(fields['disable-model-invocation'])) return 'manual';
  const globs = traitsOf({ paths: fields.paths })?.paths ?? [];
  return globs.some((glob) => !/^\/?\*\*$/.test(glob)) ? 'dormant' : undefined;
}

/** `usedBody` tells that the description came from the body, of which `bytes` may hold too little. */
function parseFile(file: string, { bytes, whole }: ReturnType<ReadStart>) {
  const source = decode(bytes);
  const { fields, lineOf, bodyStart, intended, issues, hints }: Frontmatter = file.endsWith('.js')
    ? { fields: parseWorkflowMeta(source), bodyStart: source.length, issues: [], hints: [] }
    : parseFrontmatter(bytes, source);

  const ownDescription = scalarText(fields.description).trim();
  const standIn = ownDescription ? undefined : firstBodyLine(source, bodyStart);
  const description =
    ownDescription || standIn?.text || (path.basename(file) === SKILL_FILE ? 'Skill' : 'Custom command');
  if (!ownDescription) {
    const message = `${LABEL} reads no description in it, so "${excerpt(description)}" stands in.`;
    hints.push({ code: 'description_from_body', severity: 'warning', message, line: standIn?.line ?? 1 });
  }
  issues.push(...findMiswrittenFields(LABEL, FIELDS, fields, lineOf));

  const whenToUse = String(fields.when_to_use ?? '');
  const text = listingText(whenToUse ? `${description} - ${whenToUse}` : description);
  // skilltop shows the description that the author intended, even where the listing gets other text.
  const shown = intended || description;
  const name = scalarText(fields.name);
  const metadata: ClaudeMetadata = Object.assign(buildMetadata({ name, description: shown }, fields, issues, hints), {
    listing: {
      text: text === shown ? undefined : text,
      joinedAt: whenToUse ? listingText(description).length : undefined,
      width: widthOf(capped(text, DEFAULT_CAP)),
      alias: /^[\w.:\u0080-\uFFFF-]+$/.test(name) && !/\s/.test(name) && listingText(name) === name ? name : undefined,
      hidden: whyHidden(fields),
      undescribed: ownDescription || whenToUse ? undefined : (true as const),
    },
  });
  return { metadata, whole, usedBody: !ownDescription };
}

const META = /export\s+const\s+meta\s*=\s*\{/;

/** The text fields of a saved workflow's `meta`, under the names that frontmatter has for them. It is never run. */
function parseWorkflowMeta(source: string): Record<string, string | undefined> {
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
/** Invisible characters that the client keeps, since they are part of an emoji or of joined letters. */
const PART_OF_A_GLYPH = [
  raw`(?<=\p{Emoji})[\uFE0E\uFE0F]`,
  raw`(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}\uFE0F])\u200D(?=\p{Extended_Pictographic})`,
  raw`(?<=\u{1F3F4}[\u{E0061}-\u{E007A}]{0,5})[\u{E0061}-\u{E007A}\u{E007F}]`,
  raw`(?<=${JOINING})[\u200C\u200D](?=${JOINING})`,
].join('|');

// Not a regex literal, which V8 would check at the start of every command.
const INVISIBLE_RUN = new RegExp(`(?:(?=${INVISIBLE})(?!${PART_OF_A_GLYPH}).)+`, 'gsu');

/** A description as the client puts it in the listing, before the cap. */
function listingText(text: string): string {
  const visible = /^[ -~]*$/.test(text) ? text : stripVTControlCharacters(text).replace(INVISIBLE_RUN, ' ');
  return visible.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
