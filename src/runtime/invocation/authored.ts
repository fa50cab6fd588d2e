import fs from 'node:fs';
import { readStart } from '../files.ts';
import { LIMITS } from '../limits.ts';
import type { Skill, Traits } from '../model/skill.ts';
import { errorMessage, ok, type Result, refuse } from '../result.ts';
import { textOf } from '../skills/content.ts';
import { fingerprintOf, sameFingerprint } from '../skills/fingerprint.ts';
import { bodyOf, splitFrontmatter } from '../skills/frontmatter.ts';
import { isPlaceholderName } from './arguments.ts';
import { codeIn } from './markdown-code.ts';
import { NAME, readingsOf } from './names.ts';
import type { Range } from './text-ranges.ts';

/** A skill as its author wrote it, before any argument goes in. */
export interface Authored {
  /** With the gates that its file has now. */
  skill: Skill;
  body: string;
  /** Each `!$NAME`, in written order. */
  dependencies: readonly (Range & { name: string })[];
}

const DEPENDENCY = new RegExp(String.raw`(?<=^|\s)!\$(${NAME})`, 'gu');

// biome-ignore lint/suspicious/noControlCharactersInRegex: no instruction needs them, and a terminal acts on them
const CONTROLS = /[\x00-\x08\x0B-\x1F\x7F-\x9F]/g;

export async function readAuthored(
  scanned: Skill,
  isKnown: (name: string) => boolean,
): Promise<Result<Authored, 'read_failed'>> {
  try {
    const text = textOf(readStart(scanned.path, LIMITS.fileBytes).bytes);
    const unchanged = sameFingerprint(fingerprintOf(fs.statSync(scanned.path)), scanned.fingerprint);
    const skill = unchanged ? scanned : await withPresentTraits(scanned, text);
    const body = bodyOf(text).replace(CONTROLS, '');
    return ok({ skill, body, dependencies: dependenciesAmong(await marksIn(body), skill.traits, isKnown) });
  } catch (error) {
    return refuse('read_failed', `${scanned.id} cannot be read: ${errorMessage(error)}.`);
  }
}

/** A file that was edited since the scan must not load under its old gates. */
async function withPresentTraits(skill: Skill, text: string): Promise<Skill> {
  const [{ parseYamlBlock }, { traitsOf }] = await Promise.all([
    import('../skills/yaml.ts'),
    import('../skills/frontmatter.ts'),
  ]);
  const split = splitFrontmatter(text);
  const block = split.kind === 'block' ? parseYamlBlock(split.yaml) : undefined;
  if (!block?.ok) throw new Error('it has changed since it was scanned, and its frontmatter does not parse');
  return { ...skill, traits: traitsOf(block.fields) };
}

/** What follows a `!$` outside code. Where the name in it ends depends on the skills that there are. */
export interface Mark {
  start: number;
  token: string;
}

export async function marksIn(body: string): Promise<Mark[]> {
  if (!body.includes('!$')) return [];
  const isCode = await codeIn(body);
  return [...body.matchAll(DEPENDENCY)]
    .filter(({ index }) => !isCode(index))
    .map(({ index: start, 1: token = '' }) => ({ start, token }));
}

export const dependenciesAmong = <Found extends Mark>(
  marks: readonly Found[],
  traits: Traits | undefined,
  isKnown: (name: string) => boolean,
) =>
  marks
    .map((mark) => {
      const readings = readingsOf(mark.token);
      const name = readings.find(isKnown) ?? readings.at(-1) ?? mark.token;
      return { ...mark, name, end: mark.start + '!$'.length + name.length };
    })
    .filter(({ name }) => isKnown(name) || !isPlaceholderName(name, traits));
