// How mevedel reads a skill file. It needs no frontmatter: the folder's name and the first paragraph stand in.
import path from 'node:path';
import type { ReadStart } from '../../disk/files.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Problem } from '../../model/problem.ts';
import type { Metadata } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { type Diagnosis, diagnoseMissing, diagnoseUnclosed, diagnoseYaml } from '../../scan/diagnose.ts';
import { lineAt, readHead, splitFrontmatter } from '../../scan/frontmatter.ts';
import { buildMetadata, findMiswrittenFields, invalidMetadata } from '../../scan/reader.ts';
import { parseYamlBlock, type YamlFields } from '../../scan/yaml.ts';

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

/** mevedel's verdict on a SKILL.md. Its name is never empty, since the folder's stands in. */
export function readMetadata(file: string, read: ReadStart): Metadata {
  const folder = path.basename(path.dirname(file));
  const { bytes, whole } = readHead(file, read);
  const text = bytes.toString();
  const split = splitFrontmatter(text);
  const invalid = (code: string, diagnosis: Diagnosis) =>
    invalidMetadata(code, { ...diagnosis, name: diagnosis.name || folder });
  const paragraphFrom = (start: number) => () =>
    firstParagraph(whole ? text : read(file, 2 * LIMITS.frontmatterBytes).bytes.toString(), start);

  if (split.kind === 'unclosed') return invalid('malformed_frontmatter', diagnoseUnclosed(split.yaml, whole));
  if (split.kind === 'missing') {
    const diagnosis = diagnoseMissing(bytes);
    if (diagnosis.cause === 'encoding') return invalid('unreadable_encoding', diagnosis);
    const metadata = checkFields(NO_FIELDS, folder, paragraphFrom(0));
    // A name or description in such a file means that the author forgot the --- lines.
    const isPlain = diagnosis.cause === 'absent' && !diagnosis.name && !diagnosis.description;
    return isPlain ? metadata : { ...metadata, issues: [misplacedFrontmatter(diagnosis), ...metadata.issues] };
  }
  if (isBlankYaml(split.yaml)) return checkFields(NO_FIELDS, folder, paragraphFrom(split.bodyStart));
  const block = parseYamlBlock(split.yaml, { allowAliases: true });
  if (!block.ok) return invalid('malformed_frontmatter', diagnoseYaml(split.yaml, block.fault));
  return checkFields(block, folder, paragraphFrom(split.bodyStart));
}

/** Frontmatter that is out of place is only a warning, since mevedel accepts a file without any. */
const misplacedFrontmatter = ({ message, line }: Diagnosis): Problem => ({
  code: 'misplaced_frontmatter',
  severity: 'warning',
  field: 'frontmatter',
  message: `${message} As it is, mevedel reads none of its fields.`,
  line,
});

const NAME = /^[a-z0-9-]{1,64}$/;
const NAME_RULE = 'A name is 1 to 64 of a-z, 0-9 and the hyphen.';

/** Applies mevedel's rules to well-formed frontmatter. The body is read only if the description is missing. */
function checkFields(frontmatter: YamlFields, folder: string, readParagraph: () => Paragraph | undefined): Metadata {
  const { fields, lineOf } = frontmatter;
  const issues: Problem[] = [];
  const hints = [...frontmatter.hints];
  const report = (severity: Problem['severity'], code: string, field: string, message: string) =>
    issues.push({ code, severity, field, message, line: lineOf.get(field) ?? 1 });

  function readText(field: string, severity: Problem['severity']): string {
    const value = fields[field] ?? '';
    if (typeof value !== 'object') return String(value).trim();
    report(severity, `invalid_${field}`, field, `YAML reads ${field} as a list or mapping, not as text. Quote it.`);
    return '';
  }

  function fromBody(): string {
    const paragraph = readParagraph();
    const message = paragraph
      ? "It has no description, so the body's first paragraph stands in."
      : 'It has neither a description nor a body, so the model gets only its name.';
    hints.push({
      code: paragraph ? 'description_from_body' : 'no_description',
      severity: 'warning',
      message,
      line: paragraph?.line ?? 1,
    });
    return paragraph?.text ?? '';
  }

  const ownName = readText('name', 'error');
  const name = ownName || folder;
  if (!NAME.test(name)) {
    const fault = ownName
      ? `The name "${excerpt(name)}" is not allowed.`
      : `It has no name, and its folder's, "${excerpt(name)}", is not allowed.`;
    report('error', 'invalid_name', 'name', `${fault} ${NAME_RULE}`);
  }
  const description = readText('description', 'warning') || fromBody();
  issues.push(...findMiswrittenFields('mevedel', FIELDS, fields, lineOf));

  return buildMetadata({ name, description }, fields, issues, hints);
}

interface Paragraph {
  text: string;
  line: number;
}

/** The paragraph is cached as the description, so this limit keeps whole bodies out of the cache. */
const LONGEST_PARAGRAPH = 500;

/** The first run of lines that are not blank, from `start` on. */
function firstParagraph(file: string, start: number): Paragraph | undefined {
  const offset = file.slice(start).search(/\S/);
  if (offset < 0) return undefined;
  const from = start + offset;
  const [lines = ''] = file.slice(from, from + LONGEST_PARAGRAPH).split(/\n[ \t\r]*\n/, 1);
  return {
    text: lines
      .replaceAll('\r\n', '\n')
      .replace(/[\uD800-\uDBFF]$/, '')
      .trim(),
    line: lineAt(file, from),
  };
}
