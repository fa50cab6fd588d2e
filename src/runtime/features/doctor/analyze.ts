// Analyses the bytes of a skill file. This is the slow part of a checkup and the only one that needs parsers, so it is
// loaded only when the cache has no answer.

import path from 'node:path';
import { digestOf } from '../../disk/files.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import type { SkillText } from '../../model/load-rules.ts';
import type { Problem } from '../../model/problem.ts';
import { placeholderDescription } from '../../model/skill.ts';
import { contentHints, decodeText, detectEncoding, findHiddenCharacter } from '../../scan/content.ts';
import { lineAt, splitFrontmatter } from '../../scan/frontmatter.ts';
import { parseYamlBlock } from '../../scan/yaml.ts';
import { findDependencyTokens } from '../invocation/dependencies.ts';
import { detectCode } from '../invocation/text-ranges.ts';
import { INVOCATION_LIMITS } from '../invocation/types.ts';
import { findMentions } from './mentions.ts';
import { rangeFinder, repairBytes } from './repair.ts';
import { findCommands } from './scripts.ts';
import type { FileAnalysis } from './types.ts';

const MOST_HIDDEN_CHARACTERS = 20;

/** What was meant as frontmatter, also where it is out of place or never closed. */
const FIRST_BLOCK = /^(?:.*\r?\n){0,5}?\uFEFF?---.*\r?\n(?:(?!---).*\r?\n){0,200}/;
const MANUAL = /^[ \t]*disable[-_]model[-_]invocation *: *["']?(true|yes)/im;
/** A requirement field whose value is not an empty list. */
const REQUIREMENT = /^required-(tools|capabilities)(?=:(?![ \t]*\[\]))/gm;

export async function analyzeFile(bytes: Buffer, file: string): Promise<FileAnalysis> {
  const text = decodeText(bytes);
  const repair = repairBytes(bytes);
  const split = splitFrontmatter(text);
  const bodyStart = split.kind === 'block' ? split.bodyStart : 0;
  const [head, body] = [text.slice(0, bodyStart), text.slice(bodyStart)];
  const rangeAt = rangeFinder(text);
  const repaired = splitFrontmatter(repair.bytes.toString());
  const notUtf8 =
    detectEncoding(bytes) === 'utf-8' && contentHints(bytes, text).find(({ code }) => code === 'not_utf8');
  let isCode: ReturnType<typeof detectCode> | undefined;
  const skillText: SkillText = {
    ...{ bytes, text, bodyStart, rangeAt },
    fileName: path.basename(file),
    detectCode() {
      isCode ??= detectCode(body);
      return isCode;
    },
  };
  return {
    digest: digestOf(bytes),
    hasSkillFields: repaired.kind !== 'missing' && /^(name|description) *:/m.test(repaired.yaml),
    repairable: repair.problems,
    whyNotRepaired: repair.whyNotRepaired,
    problems: [
      ...(notUtf8 ? [{ ...notUtf8, remedy: undefined }] : []),
      ...findHiddenCharacters(text),
      ...findPlaceholder(head),
      ...(split.kind === 'block' ? findEscapedHiddenCharacters(split.yaml) : []),
    ],
    requirements: Array.from(head.matchAll(REQUIREMENT), ({ 0: field, index }) => ({
      field,
      line: rangeAt(index, 0).line,
    })),
    descriptionLine: rangeAt(Math.max(head.search(/^description *:/m), 0), 0).line,
    mentions: await findMentions(skillText),
    folderCall: findFolderCall(skillText, path.basename(path.dirname(file))),
    byHost: await findForHosts(skillText),
    commands: findCommands(body, lineAt(text, bodyStart)),
    saysManual: MANUAL.test(FIRST_BLOCK.exec(text)?.[0] ?? ''),
    meantDescription: findMeantDescription(repair, repaired),
    dependencies: (await findDependencyTokens(body))
      .slice(0, INVOCATION_LIMITS.bodies)
      .map((found) => ({ ...found, ...rangeAt(bodyStart + found.start, 0) })),
  };
}

function findMeantDescription(repair: ReturnType<typeof repairBytes>, split: ReturnType<typeof splitFrontmatter>) {
  const isMended = !repair.whyNotRepaired && repair.problems.some(({ code }) => code === 'malformed_frontmatter');
  if (!isMended || split.kind !== 'block') return undefined;
  const block = parseYamlBlock(split.yaml, { allowAliases: true });
  return block.ok ? String(block.fields.description ?? '') : undefined;
}

async function findForHosts(text: SkillText): Promise<FileAnalysis['byHost']> {
  let byHost: FileAnalysis['byHost'];
  for (const host of loadAllHosts()) {
    const found = await (await host.loading?.())?.find?.(text);
    if (found !== undefined) byHost = { ...byHost, [host.id]: found };
  }
  return byHost;
}

function findFolderCall({ text, rangeAt }: SkillText, folder: string): FileAnalysis['folderCall'] {
  if (!text.includes(`$${folder}`) && !text.includes(`/${folder}`)) return undefined;
  for (const { 1: name, index } of text.matchAll(/(?<=^|[\s`"])[$/]([a-z][\w-]*)(?![\w/-]|\.\w)/g))
    if (name === folder) return rangeAt(index, folder.length + 1);
  return undefined;
}

function findPlaceholder(head: string): Problem[] {
  const found = /^description: *["']?(\S+ \S+ (\S+) .*?)["']? *\r?$/m.exec(head);
  if (!found || found[1] !== placeholderDescription(found[2] ?? '')) return [];
  const message = 'The description is still the placeholder, so the model cannot tell when to use the skill.';
  const remedy = 'Write what the skill does, and when to use it.';
  return [
    {
      severity: 'warning',
      code: 'placeholder_description',
      field: 'description',
      message,
      remedy,
      line: lineAt(head, found.index),
    },
  ];
}

const HIDDEN = { severity: 'warning', code: 'hidden_characters' } as const;

/** Reports the first on each line. */
function findHiddenCharacters(text: string): Problem[] {
  const problems: Problem[] = [];
  const rangeAt = rangeFinder(text);
  for (let from = 0; from >= 0 && problems.length < MOST_HIDDEN_CHARACTERS; ) {
    const hidden = findHiddenCharacter(text.slice(from));
    if (!hidden) break;
    problems.push({ ...HIDDEN, message: hidden.message, ...rangeAt(from + hidden.offset, hidden.length) });
    from = text.indexOf('\n', from + hidden.offset);
  }
  return problems;
}

/** In a double-quoted value, escapes such as `\e` and `\u200B` give hidden characters too. */
function findEscapedHiddenCharacters(yaml: string): Problem[] {
  const block = yaml.includes('\\') && !findHiddenCharacter(yaml) ? parseYamlBlock(yaml, { lenient: true }) : undefined;
  if (!block?.ok) return [];
  return Object.entries(block.fields).flatMap(([key, value]) => {
    const hidden = typeof value === 'string' && findHiddenCharacter(value);
    return hidden ? { ...HIDDEN, message: hidden.message, line: block.lineOf.get(key) } : [];
  });
}
