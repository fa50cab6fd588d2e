// How niwa reads a skill file: as Emacs decodes it, with the yaml.el library, and then by its own rules for each field.
import path from 'node:path';
import type { ReadStart } from '../../disk/files.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Problem } from '../../model/problem.ts';
import { excerpt } from '../../model/wording.ts';
import { decodeText, detectEncoding } from '../../scan/content.ts';
import { type Diagnosis, diagnoseMissing, diagnoseUnclosed, diagnoseYaml, salvageLabels } from '../../scan/diagnose.ts';
import { lineAt, splitFrontmatter, traitsOf } from '../../scan/frontmatter.ts';
import { buildMetadata, describeValue, findMiswrittenFields, invalidMetadata } from '../../scan/reader.ts';
import { parseYamlBlock, type YamlFields } from '../../scan/yaml.ts';
import type { Reading } from './discovery.ts';
import { LABEL } from './outline.ts';

const NO_FIELDS: YamlFields = { fields: {}, lineOf: new Map(), hints: [] };
const isBlankYaml = (yaml: string) => !/^[ \t]*[^#\s]/m.test(yaml);

/** The fields whose loss matters most, each with what follows from it. */
const FIELDS = {
  name: '',
  description: '',
  'disable-model-invocation': 'the model can invoke the skill',
  'user-invocable': '',
  'allowed-tools': 'these tools still need approval',
  'argument-hint': '',
};

const MIXED_LINE_ENDS = 'Its lines end in both CRLF and LF, so Emacs reads a CR after the ---. Save it with one kind.';

/** niwa's verdict on a SKILL.md. It takes the whole file, since the body may require other skills. */
export function readMetadata(file: string, read: ReadStart): Reading {
  const folder = path.basename(path.dirname(file));
  const { bytes, whole } = read(file, LIMITS.fileBytes);
  const saved = decodeText(bytes);
  // Emacs converts line ends only in a file that has no bare LF.
  const text = !saved.includes('\r') || /(?<!\r)\n/.test(saved) ? saved : saved.replace(/\r\n?/g, '\n');
  const head = text.slice(0, LIMITS.frontmatterBytes);
  const split = splitFrontmatter(head);
  const invalid = (code: string, diagnosis: Diagnosis) =>
    invalidMetadata(code, { ...diagnosis, name: diagnosis.name || folder });

  if (split.kind === 'missing') return invalid('missing_frontmatter', diagnoseMissing(bytes));
  if (split.kind === 'unclosed')
    return invalid('malformed_frontmatter', diagnoseUnclosed(split.yaml, whole && head === text));
  if (/^\uFEFF?---[ \t]*\r/m.test(text.slice(0, split.bodyStart)))
    return invalid('malformed_frontmatter', { ...salvageLabels(split.yaml), message: MIXED_LINE_ENDS, line: 1 });
  const isBlank = isBlankYaml(split.yaml);
  if (isBlank && text.slice(split.bodyStart).trim() === '')
    return invalid('missing_frontmatter', {
      name: '',
      description: '',
      message: 'It has no field and no body.',
      line: 1,
    });
  const block = isBlank
    ? ({ ok: true, ...NO_FIELDS } as const)
    : parseYamlBlock(asEmacsReads(split.yaml), { lenient: true });
  if (!block.ok) return invalid('malformed_frontmatter', diagnoseYaml(split.yaml, block.fault));
  const reading = checkFields(block, folder, text, split.bodyStart);
  if (detectEncoding(bytes) === 'utf-8') return reading;
  const message = `It is saved as UTF-16, which ${LABEL} reads and most agents do not. Save it as UTF-8.`;
  return { ...reading, hints: [...reading.hints, { code: 'wide_encoding', severity: 'warning', message, line: 1 }] };
}

/** Rewrites frontmatter, line for line, so that a standard parser gives what yaml.el does. */
function asEmacsReads(yaml: string): string {
  const keys = new Set<string>();
  return (
    yaml
      // The first of a repeated key wins.
      .replace(/^[\w-]+(?=:)/gm, (key) => (keys.size < keys.add(key).size ? key : `repeated-${key}`))
      // An alias without an anchor, such as *.el, is a value that is no text.
      .replace(/^( *(?:[\w-]+:|-) +)\*(\S+)$/gm, (all, start, name) =>
        yaml.includes(`&${name}`) ? all : `${start}[0]`,
      )
      // Between double quotes, \u stays as it is written, and a backslash at a line's end gives a space.
      .replace(/^description: *"(?:[^"\\]|\\.)*"/ms, (field) =>
        field.replace(/\\(.)/gs, (all, next) => (next === '\n' ? ` ${all}` : /u/i.test(next) ? `\\${all}` : all)),
      )
  );
}

/** yaml.el ignores quotes when it picks a type, and one line of digits makes a number of a whole text. */
const isText = (value: unknown): value is string =>
  typeof value === 'string' &&
  !/^(~|null|Null|NULL|true|True|TRUE|false|False|FALSE)$/.test(value) &&
  !/^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/im.test(value);

/** To Lisp an empty list is nothing. A field without a value is something. */
const isGiven = (value: unknown) => value !== undefined && !(Array.isArray(value) && value.length === 0);

const NAME = /^[a-z0-9-]{1,64}$/;
const NAME_RULE = 'A name is 1 to 64 of a-z, 0-9 and the hyphen.';

function checkFields(
  { fields, lineOf, ...block }: YamlFields,
  folder: string,
  text: string,
  bodyStart: number,
): Reading {
  const issues: Problem[] = [];
  const hints = [...block.hints];
  const report = (severity: Problem['severity'], code: string, field: string, message: string) =>
    issues.push({ code, severity, field, message, line: lineOf.get(field) ?? 1 });

  function readText(field: string): string | undefined {
    const value = fields[field] ?? undefined;
    if (isText(value)) return value;
    const type =
      typeof value === 'object' ? `${describeValue(value)}. Quote it` : 'a number or a truth value. Reword it';
    if (value !== undefined)
      report('warning', `invalid_${field}`, field, `${LABEL} ignores ${field}, which it reads as ${type}.`);
    return undefined;
  }

  function fromBody(): string {
    const paragraph = firstParagraph(text, bodyStart);
    const [code, message] = paragraph
      ? ['description_from_body', "It has no description, so the body's first paragraph stands in."]
      : ['no_description', 'It has neither a description nor a body, so the model gets only its name.'];
    hints.push({ code, severity: 'warning', message, line: paragraph?.line ?? 1 });
    return paragraph?.text ?? '';
  }

  // A name that is the folder's holds whatever type it is read as.
  const ownName = String(fields.name) === folder ? folder : readText('name');
  const name = ownName ?? folder;
  if (!NAME.test(name)) {
    const fault =
      ownName === undefined
        ? `It has no name, and its folder's, "${excerpt(name)}", is not allowed.`
        : `The name "${excerpt(name)}" is not allowed.`;
    report('error', 'invalid_name', 'name', `${fault} ${NAME_RULE}`);
  }
  const description = (readText('description') || fromBody()).replace(/^\n+|(?<!\n)\n+$/g, '');
  const { 'allowed-tools': tools = [], 'ptc-primitives': primitives = [], 'disable-model-invocation': manual } = fields;
  const toolFault = (Array.isArray(tools) ? tools : [tools]).map(whyToolIsRefused).find(Boolean);
  if (toolFault) report('error', 'invalid_field', 'allowed-tools', toolFault);
  if (!Array.isArray(primitives) || !primitives.every((item) => isText(item) && item.trim()))
    report('error', 'invalid_field', 'ptc-primitives', 'ptc-primitives must be a list of tool names.');
  issues.push(...findMiswrittenFields(LABEL, FIELDS, fields, lineOf));

  const isManual = isGiven(manual) && !/^(false|no|off|nil)$/i.test(String(manual));
  const traits = isManual ? { ...traitsOf(fields), userOnly: true as const } : traitsOf(fields);
  return {
    ...buildMetadata({ name: name || folder, description }, fields, issues, hints, traits),
    unlisted: isManual ? 'manual' : isGiven(fields.paths) ? 'dormant' : undefined,
    requires: findRequiredSkills(text.slice(bodyStart)),
  };
}

const TOOLS_WITH_PATTERNS =
  `Agent ApplyPatch Bash Glob Grep Imenu Monitor Read Skill Treesitter WebFetch XrefDefinitions
  XrefReferences`.split(/\s+/);
const OTHER_TOOLS = `Ask CreateGoal EmacsDescribe EmacsFind EmacsManual Eval GetGoal InterruptAgent ListAgents
  ListExecutions ListSkills NoteWrite Notify Schedule SendMessage SharedCreate SharedEdit SharedSaveImage StopExecution
  SubscriptionUsage TaskList TaskWrite ToolCall ToolSearch UpdateGoal WaitAgent WebSearch WriteStdin`.split(/\s+/);

/** One such item of `allowed-tools` makes niwa skip the whole skill. */
function whyToolIsRefused(item: unknown): string | undefined {
  if (item === null || item === '') return 'allowed-tools is empty, or has an empty item. Remove that line.';
  const [, tool, pattern] = (isText(item) && /^([A-Za-z][A-Za-z0-9]*)(\(.*\))?$/.exec(item)) || [];
  if (!tool)
    return `In allowed-tools, "${excerpt(String(item))}" is not one tool of ${LABEL}'s. It takes a YAML list with one name, such as Read, in each item.`;
  if (TOOLS_WITH_PATTERNS.includes(tool)) return undefined;
  if (!OTHER_TOOLS.includes(tool)) return `allowed-tools names ${excerpt(tool)}, and ${LABEL} has no such tool.`;
  return pattern && `In allowed-tools, ${tool} takes nothing in parentheses.`;
}

/** A fenced block, a command within a line, or a code span. Nothing in an ordinary block or a span is run. */
export const CODE =
  /^(`{3,})([^\n]*)\n([\s\S]*?)(?:^\1$|$(?![\s\S]))|!(el)?`([^`\n]*)`|(?<!`)(`+)(?!`)[^\n]{0,2000}?\6/gm;

/** An escaped character, or a `!$NAME`. Emacs ignores case as it searches. */
const REQUIREMENT = /\\[\\!]|!\$([\w.-]+:[a-z0-9-]+|[a-z0-9-]+)(?![\w:-])/gi;

function findRequiredSkills(body: string): string[] | undefined {
  if (!body.includes('!$')) return undefined;
  const names = [...body.replace(CODE, ' ').matchAll(REQUIREMENT)].flatMap(([, name]) => name ?? []);
  return names.length > 0 ? [...new Set(names)] : undefined;
}

/** The paragraph is cached as the description, so this limit keeps whole bodies out of the cache. */
const LONGEST_PARAGRAPH = 500;

/** The first run of lines that are not blank, from `start` on, without the marks of a heading. */
function firstParagraph(file: string, start: number): { text: string; line: number } | undefined {
  const offset = file.slice(start).search(/\S/);
  if (offset < 0) return undefined;
  const from = start + offset;
  const [lines = ''] = file.slice(from, from + LONGEST_PARAGRAPH).split(/\n[ \t]*\n/, 1);
  return { text: lines.replace(/^[ \t#]+|[\uD800-\uDBFF]$/g, '').trim(), line: lineAt(file, from) };
}
