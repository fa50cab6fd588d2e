import type { Problem } from '../../model/problem.ts';
import type { Metadata } from '../../model/skill.ts';
import { listOf, TOOL, traitsOf } from '../../skills/frontmatter.ts';
import { excerpt } from '../../wording.ts';
import type { Paragraph } from './first-paragraph.ts';

export interface Frontmatter {
  fields: Record<string, unknown>;
  lineOf: ReadonlyMap<string, number>;
  hints: readonly Problem[];
}

const NAME = /^[a-z0-9-]{1,64}$/;
const NAME_RULE = 'A name is 1 to 64 of a-z, 0-9 and the hyphen.';

/** Applies mevedel's rules to well-formed frontmatter. The body is read only if the description is missing. */
export function metadataOf(
  frontmatter: Frontmatter,
  folder: string,
  readParagraph: () => Paragraph | undefined,
): Metadata {
  const { fields, lineOf } = frontmatter;
  const issues: Problem[] = [];
  const hints = [...frontmatter.hints];
  const report = (severity: Problem['severity'], code: string, field: string, message: string) =>
    issues.push({ code, severity, field, message, line: lineOf.get(field) ?? 1 });

  function textOf(field: string, severity: Problem['severity']): string {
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

  const ownName = textOf('name', 'error');
  const name = ownName || folder;
  if (!NAME.test(name)) {
    const fault = ownName
      ? `The name "${excerpt(name)}" is not allowed.`
      : `It has no name, and its folder's, "${excerpt(name)}", is not allowed.`;
    report('error', 'invalid_name', 'name', `${fault} ${NAME_RULE}`);
  }
  const description = textOf('description', 'warning') || fromBody();
  for (const key of Object.keys(fields)) {
    if (/^(name|description)$/i.test(key) && key !== key.toLowerCase())
      report('warning', 'miswritten_field', key, `"${key}" counts only when written in lower case.`);
  }

  return {
    name,
    description,
    valid: issues.every(({ severity }) => severity !== 'error'),
    declaredTools: listOf(fields['allowed-tools'], TOOL),
    requiredTools: [],
    requiredCapabilities: [],
    issues,
    hints,
    traits: traitsOf(fields),
  };
}
