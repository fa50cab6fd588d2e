import type { ReadStart } from '../../files.ts';
import type { Problem } from '../../model/problem.ts';
import type { Metadata } from '../../model/skill.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, refused } from '../../skills/diagnose.ts';
import { ignoredGates, lineOfField, lostTails } from '../../skills/field-hints.ts';
import { listOf, readHead, splitFrontmatter, TOOL, traitsOf } from '../../skills/frontmatter.ts';
import { FIRST_BLOCK_LINE, parseYamlBlock } from '../../skills/yaml.ts';
import { decode, labelsByLine, yamlFields } from './frontmatter.ts';
import { WIDE_ENCODING } from './own.ts';
import { LABEL } from './places.ts';

const REQUIRED = ['name', 'description'] as const;
const NOT_IN_NAMES = /[:\\/<>*?"|]/g;

/** Gemini CLI's verdict on a SKILL.md. */
export function readMetadata(file: string, read: ReadStart): Metadata {
  const { bytes, whole } = readHead(file, read);
  const { text, encoding } = decode(bytes);
  const split = splitFrontmatter(text);
  if (split.kind === 'missing') return refused('missing_frontmatter', diagnoseMissing(Buffer.from(text)));
  if (split.kind === 'unclosed') return refused('malformed_frontmatter', diagnoseUnclosed(split.yaml, whole));

  const { yaml } = split;
  const parsed = yamlFields(yaml);
  const isYaml = REQUIRED.every((key) => typeof parsed[key] === 'string');
  const labels = isYaml ? (parsed as { name: string; description: string }) : labelsByLine(yaml);
  const issues = REQUIRED.filter((key) => labels[key] === undefined).map(missing);
  const name = (labels.name ?? '').replace(NOT_IN_NAMES, '-');
  const fields = isYaml ? parsed : fieldsApart(yaml);
  const traits = traitsOf(fields);
  const valid = issues.length === 0;

  const hints: Problem[] = [];
  const hint = (code: string, key: string, message: string) =>
    hints.push({ code, severity: 'warning', message, line: lineOfField(yaml, key) });
  if (valid) hints.push(...(isYaml ? lostTails(yaml) : readByLine(yaml)));
  if (labels.name && name !== labels.name) hint('changed_name', 'name', `${LABEL} lists it as ${name}.`);
  if (labels.description?.trim() === '')
    hint('empty_description', 'description', 'The description is empty, so the model has only the name to go by.');
  hints.push(...ignoredGates(LABEL, yaml, traits));
  if (encoding) {
    const message = `It is saved as ${encoding}, which ${LABEL} reads and most agents do not. Save it as UTF-8.`;
    hints.push({ code: WIDE_ENCODING, severity: 'warning', message, line: 1 });
  }
  return {
    name,
    description: labels.description ?? '',
    valid,
    declaredTools: listOf(fields['allowed-tools'], TOOL),
    requiredTools: [],
    requiredCapabilities: [],
    issues,
    hints,
    traits,
  };
}

const missing = (field: string): Problem => ({
  code: `missing_${field}`,
  severity: 'error',
  field,
  message: `It has no ${field}, which ${LABEL} requires.`,
  line: 1,
});

/** Each field read alone, so that a gate holds beside a line that is no YAML. */
const fieldsApart = (yaml: string) =>
  Object.fromEntries(yaml.split(/^(?=[\w-]+[ \t]*:)/m).flatMap((field) => Object.entries(yamlFields(field))));

function readByLine(yaml: string): Problem[] {
  const strict = parseYamlBlock(yaml);
  const { message, line } = strict.ok
    ? { message: 'YAML does not give name and description as text.', line: FIRST_BLOCK_LINE }
    : diagnoseYaml(yaml, strict.fault);
  return [
    { code: 'repaired_yaml', severity: 'warning', message: `${LABEL} reads this only line by line. ${message}`, line },
  ];
}
