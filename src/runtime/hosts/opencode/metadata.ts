// How OpenCode reads the frontmatter of a skill, and of an agent's Markdown file.

import type { ReadStart } from '../../disk/files.ts';
import type { Problem } from '../../model/problem.ts';
import { errorMessage } from '../../model/result.ts';
import type { Metadata } from '../../model/skill.ts';
import { diagnoseMissing, diagnoseUnclosed, diagnoseYaml, salvageLabels } from '../../scan/diagnose.ts';
import { readHead, traitsOf } from '../../scan/frontmatter.ts';
import { loadAsJsYaml } from '../../scan/js-yaml.ts';
import {
  buildMetadata,
  commentHints,
  describeValue,
  ignoredFieldHints,
  invalidMetadata,
  lineOfField,
} from '../../scan/reader.ts';
import { parseYamlBlock, type YamlFault } from '../../scan/yaml.ts';
import { NO_DESCRIPTION } from './catalog.ts';
import { type Document, recordAt } from './config.ts';
import { LABEL } from './paths.ts';

const MALFORMED = 'malformed_frontmatter';

/** OpenCode's verdict on a SKILL.md. */
export function readMetadata(file: string, read: ReadStart): Metadata {
  const { bytes, whole } = readHead(file, read);
  const block = readFrontmatter(bytes.toString());
  if (block.kind === 'missing') return invalidMetadata('missing_frontmatter', diagnoseMissing(bytes));
  const { yaml, fault } = block;
  if (block.kind === 'unclosed' && (fault || !whole)) return invalidMetadata(MALFORMED, diagnoseUnclosed(yaml, whole));
  if (fault) return invalidMetadata(MALFORMED, diagnoseYaml(yaml, fault));

  const fields = recordAt(block.fields);
  const issues = checkFields(fields).map((issue) => ({ ...issue, line: lineOfField(yaml, issue.field ?? '') }));
  const valid = issues.every(({ severity }) => severity !== 'error');
  const labels = valid ? (fields as { name: string; description?: string }) : salvageLabels(yaml);
  const traits = traitsOf(fields);
  const hints = [...commentHints(yaml), ...ignoredFieldHints(LABEL, yaml, traits)];
  if (block.isSecondTry) hints.push(secondTryHint(yaml));
  return buildMetadata({ name: labels.name, description: labels.description ?? '' }, fields, issues, hints, traits);
}

function checkFields(fields: Document): Problem[] {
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
        `${field} must be text, and YAML reads it as ${describeValue(value)}. Quote the value.`,
      );
    const otherCase = Object.keys(fields).find((key) => key.toLowerCase() === field);
    const lack = otherCase ? `The key ${otherCase} must be written ${field}` : `It has no ${field}`;
    return field === 'name'
      ? issue('missing_name', `${lack}. ${LABEL} does not take the folder's name in its place.`)
      : issue(NO_DESCRIPTION, `${lack}. Without one, ${LABEL} does not list it.`, 'warning');
  });
  if (fields.name !== '__proto__') return issues;
  const message = `${LABEL} loses a skill with the name __proto__. Rename it.`;
  return [{ code: 'invalid_name', severity: 'error', field: 'name', message }, ...issues];
}

function secondTryHint(yaml: string): Problem {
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
export function readAgent(file: string, read: ReadStart): { fields: Document; fault?: string } {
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
      fields: Object.fromEntries(AGENT_FIELDS.flatMap((key) => (key in all ? [[key, copyToDepth(all[key], 2)]] : []))),
    };
  } catch (error) {
    return { fields: {}, fault: `${errorMessage(error)}.` };
  }
}

/** Copies a value down to some depth. Rules lie no deeper, and a YAML alias could make the value endless. */
function copyToDepth(value: unknown, levels: number): unknown {
  if (typeof value !== 'object') return value;
  const entries = levels > 0 ? Object.entries(recordAt(value)) : [];
  return Object.fromEntries(entries.map(([key, inner]) => [key, copyToDepth(inner, levels - 1)]));
}

type Frontmatter =
  | { kind: 'missing' }
  | { kind: 'unclosed' | 'block'; yaml: string; fields: unknown; fault?: YamlFault; isSecondTry?: true };

/** Only a language may follow the opening dashes. skilltop reads none but YAML, which includes JSON. */
const OPENING = /^\uFEFF?---[ \t]*(?:ya?ml|json)?[ \t]*\r?(?=\n|$)/i;

/** The block ends at the first line that starts with three dashes, or else with the file. */
function parse(text: string): Frontmatter {
  const opening = OPENING.exec(text)?.[0];
  if (opening === undefined) return { kind: 'missing' };
  const end = text.indexOf('\n---', opening.length);
  const kind = end < 0 ? 'unclosed' : 'block';
  const source = text.slice(opening.length + 1, end < 0 ? undefined : end);
  const yaml = source.replace(/\r(?=\n|$)/g, '');
  const { value: fields, fault } = loadAsJsYaml(3, source);
  return { kind, yaml, fields, fault };
}

/** Makes a literal block of each top-level value that holds a colon and starts with no quote. */
function colonsAsText(text: string): string {
  const block = /^---\r?\n([\s\S]*?)\r?\n---/.exec(text)?.[1];
  if (block === undefined) return text;
  const lines = block.split(/\r?\n/).map((line) => {
    const [, key, rest = ''] = /^([a-z_]\w*)\s*:(.*)$/i.exec(line) ?? [];
    const value = rest.trim();
    return value.includes(':') && !/^["']/.test(value) ? `${key}: |-\n  ${value}` : line;
  });
  return `---\n${lines.join('\n')}\n---`;
}

/** As OpenCode reads it: as it stands, and if that fails, once more with colons taken as text. */
function readFrontmatter(text: string): Frontmatter {
  const first = parse(text);
  if (first.kind === 'missing' || !first.fault) return first;
  const second = parse(colonsAsText(text));
  if (second.kind === 'missing' || second.fault) return first;
  return { kind: first.kind, yaml: first.yaml, fields: second.fields, isSecondTry: true };
}
