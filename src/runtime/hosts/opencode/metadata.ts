import type { ReadStart } from '../../files.ts';
import type { Problem } from '../../model/problem.ts';
import type { Metadata } from '../../model/skill.ts';
import { errorMessage } from '../../result.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, refused, salvageLabels } from '../../skills/diagnose.ts';
import { ignoredGates, lineOfField, lostTails } from '../../skills/field-hints.ts';
import { listOf, readHead, TOOL, traitsOf } from '../../skills/frontmatter.ts';
import { parseYamlBlock } from '../../skills/yaml.ts';
import { type Document, recordAt } from './document.ts';
import { readFrontmatter } from './frontmatter.ts';
import { type AgentReading, NO_DESCRIPTION } from './own.ts';
import { LABEL } from './places.ts';

const MALFORMED = 'malformed_frontmatter';

/** OpenCode's verdict on a SKILL.md. */
export function readMetadata(file: string, read: ReadStart): Metadata {
  const { bytes, whole } = readHead(file, read);
  const block = readFrontmatter(bytes.toString());
  if (block.kind === 'missing') return refused('missing_frontmatter', diagnoseMissing(bytes));
  const { yaml, fault } = block;
  if (block.kind === 'unclosed' && (fault || !whole)) return refused(MALFORMED, diagnoseUnclosed(yaml, whole));
  if (fault) return refused(MALFORMED, diagnoseYaml(yaml, fault));

  const fields = recordAt(block.fields);
  const issues = issuesOf(fields).map((issue) => ({ ...issue, line: lineOfField(yaml, issue.field ?? '') }));
  const valid = issues.every(({ severity }) => severity !== 'error');
  const labels = valid ? (fields as { name: string; description?: string }) : salvageLabels(yaml);
  const traits = traitsOf(fields);
  const hints = [...lostTails(yaml), ...ignoredGates(LABEL, yaml, traits)];
  if (block.wasMended) hints.push(mendedHint(yaml));
  return {
    name: labels.name,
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

function kindOf(value: unknown): string {
  if (value instanceof Date) return 'a date';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'boolean' ? 'true or false' : 'a number';
}

function issuesOf(fields: Document): Problem[] {
  const issues = ['name', 'description'].flatMap((field): Problem[] => {
    const value = fields[field];
    if (typeof value === 'string') return [];
    const issue = (code: string, message: string, severity: Problem['severity'] = 'error') => [
      { code, severity, field, message },
    ];
    if (value === null) return issue(`invalid_${field}`, `${field} has no value. Give it one.`);
    if (value !== undefined)
      return issue(
        `invalid_${field}`,
        `${field} must be text, and YAML reads it as ${kindOf(value)}. Quote the value.`,
      );
    const miswritten = Object.keys(fields).find((key) => key.toLowerCase() === field);
    const lack = miswritten ? `The key ${miswritten} must be written ${field}` : `It has no ${field}`;
    return field === 'name'
      ? issue('missing_name', `${lack}. ${LABEL} does not take the folder's name in its place.`)
      : issue(NO_DESCRIPTION, `${lack}. Without one, ${LABEL} does not list it.`, 'warning');
  });
  if (fields.name !== '__proto__') return issues;
  const message = `${LABEL} loses a skill with the name __proto__. Rename it.`;
  return [{ code: 'invalid_name', severity: 'error', field: 'name', message }, ...issues];
}

function mendedHint(yaml: string): Problem {
  const strict = parseYamlBlock(yaml);
  const { message, line } = strict.ok ? { message: '', line: undefined } : diagnoseYaml(yaml, strict.fault);
  return {
    code: 'repaired_yaml',
    severity: 'warning',
    message: `${LABEL} reads this only at a second try. ${message}`.trim(),
    line,
  };
}

const AGENT_FIELDS = ['permission', 'tools', 'model'];

/** The fields of an agent's Markdown file that bear on skills, or why OpenCode finds none in it. */
export function readAgent(file: string, read: ReadStart): AgentReading {
  try {
    const { bytes } = readHead(file, read);
    const block = readFrontmatter(bytes.toString());
    if (block.kind === 'missing') {
      const { cause, message } = diagnoseMissing(bytes);
      return { fields: {}, fault: cause === 'absent' ? undefined : message };
    }
    if (block.fault) return { fields: {}, fault: diagnoseYaml(block.yaml, block.fault).message };
    const all = recordAt(block.fields);
    return {
      fault: /^ *\t/m.test(block.yaml) ? 'A tab does not indent YAML. Use spaces.' : undefined,
      fields: Object.fromEntries(AGENT_FIELDS.flatMap((key) => (key in all ? [[key, toDepth(all[key], 2)]] : []))),
    };
  } catch (error) {
    return { fields: {}, fault: `${errorMessage(error)}.` };
  }
}

/** No rule lies deeper, and an alias could go on for ever. */
function toDepth(value: unknown, levels: number): unknown {
  if (typeof value !== 'object') return value;
  const entries = levels > 0 ? Object.entries(recordAt(value)) : [];
  return Object.fromEntries(entries.map(([key, inner]) => [key, toDepth(inner, levels - 1)]));
}
