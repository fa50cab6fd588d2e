// Reads a skill's body, and follows the `!$NAME` dependencies in it.

import fs from 'node:fs';
import { readStart } from '../../disk/files.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Selection } from '../../model/report.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import type { Skill, Traits } from '../../model/skill.ts';
import { decodeText } from '../../scan/content.ts';
import { fingerprintOf, sameFingerprint } from '../../scan/fingerprint.ts';
import { bodyOf, splitFrontmatter, traitsOf } from '../../scan/frontmatter.ts';
import { isKnown, resolveRequest, whyNotInvocable } from './invocable.ts';
import { candidateNames, NAME } from './message.ts';
import { detectCode, type TextRange } from './text-ranges.ts';
import { type FailureReason, INVOCATION_LIMITS, type InvocationFailure, type Origin } from './types.ts';

/** A skill as its author wrote it, before any argument goes in. */
export interface SkillBody {
  /** With the traits that its file has now. */
  skill: Skill;
  body: string;
  /** Each `!$NAME`, in written order. */
  dependencies: readonly (TextRange & { name: string })[];
}

/** What follows a `!$` outside code. How much of it is the name depends on which skills there are. */
export interface DependencyToken {
  start: number;
  token: string;
}

const DEPENDENCY = new RegExp(String.raw`(?<=^|\s)!\$(${NAME})`, 'gu');

// biome-ignore lint/suspicious/noControlCharactersInRegex: no instruction needs them, and a terminal acts on them
const CONTROLS = /[\x00-\x08\x0B-\x1F\x7F-\x9F]/g;

export async function readSkillBody(
  scanned: Skill,
  isKnown: (name: string) => boolean,
): Promise<Result<SkillBody, 'read_failed'>> {
  try {
    const text = decodeText(readStart(scanned.path, LIMITS.fileBytes).bytes);
    const unchanged = sameFingerprint(fingerprintOf(fs.statSync(scanned.path)), scanned.fingerprint);
    const skill = unchanged ? scanned : await withCurrentTraits(scanned, text);
    const body = bodyOf(text).replace(CONTROLS, '');
    return ok({ skill, body, dependencies: nameDependencies(await findDependencyTokens(body), skill.traits, isKnown) });
  } catch (error) {
    return refuse('read_failed', `${scanned.id} cannot be read: ${errorMessage(error)}.`);
  }
}

/** An edit since the scan may have changed who may invoke the skill, so its frontmatter is read again. */
async function withCurrentTraits(skill: Skill, text: string): Promise<Skill> {
  const { parseYamlBlock } = await import('../../scan/yaml.ts');
  const split = splitFrontmatter(text);
  const block = split.kind === 'block' ? parseYamlBlock(split.yaml) : undefined;
  if (!block?.ok) throw new Error('it has changed since it was scanned, and its frontmatter does not parse');
  return { ...skill, traits: traitsOf(block.fields) };
}

export async function findDependencyTokens(body: string): Promise<DependencyToken[]> {
  if (!body.includes('!$')) return [];
  const isCode = await detectCode(body);
  return [...body.matchAll(DEPENDENCY)]
    .filter(({ index }) => !isCode(index))
    .map(({ index: start, 1: token = '' }) => ({ start, token }));
}

const isArgumentName = (name: string, traits: Traits | undefined) =>
  /^(ARGUMENTS|\d+)$/.test(name) || traits?.argumentNames?.includes(name) === true;

/** Works out the name in each token, and drops those such as `!$1` that are an argument and no skill. */
export const nameDependencies = <Found extends DependencyToken>(
  tokens: readonly Found[],
  traits: Traits | undefined,
  isKnown: (name: string) => boolean,
) =>
  tokens
    .map((found) => {
      const names = candidateNames(found.token);
      const name = names.find(isKnown) ?? names.at(-1) ?? found.token;
      return { ...found, name, end: found.start + '!$'.length + name.length };
    })
    .filter(({ name }) => isKnown(name) || !isArgumentName(name, traits));

export interface GraphNode extends SkillBody {
  /** The refs of its direct dependencies. */
  requires: readonly string[];
  /** The length of the longest chain of dependencies below it. */
  depth: number;
}

export type GraphFailure = Omit<InvocationFailure, 'request'>;

/** `chain` leads from the requested skill to the one at fault. If they differ, the failure is that of a dependency. */
function failure(reason: FailureReason, cause: string, chain: readonly string[]): GraphFailure {
  if (chain.length < 2) return { reason, message: cause };
  const message = `${chain.join(' > ')}: ${cause}`;
  return { reason: reason === 'not_invocable' ? reason : 'dependency_failed', message, chain };
}

/** The skills that one message loads, with all that they require. */
export class DependencyGraph {
  readonly #selection: Selection;
  readonly #origin: Origin;
  /** By ref, each after its dependencies. */
  readonly nodes = new Map<string, GraphNode>();

  constructor(selection: Selection, origin: Origin) {
    this.#selection = selection;
    this.#origin = origin;
  }

  /** Adds a skill and all that it requires. After a failure with a chain, the graph is incomplete and must not be sent. */
  async add(scanned: Skill, ancestors: readonly Skill[] = []): Promise<GraphFailure | undefined> {
    const path = [...ancestors, scanned];
    const chain = path.map(({ id }) => id);
    const known = this.nodes.get(scanned.ref);
    const { dependencyDepth, bodies } = INVOCATION_LIMITS;
    if (ancestors.includes(scanned)) return failure('dependency_failed', 'That is a cycle.', chain);
    if (ancestors.length + (known?.depth ?? 0) > dependencyDepth)
      return failure('dependency_failed', `Dependencies may go at most ${dependencyDepth} deep.`, chain);
    if (!known && this.nodes.size + path.length > bodies)
      return { reason: 'dependency_failed', message: `A message may load at most ${bodies} skills.`, chain };

    if (scanned.bodiless)
      return failure('not_invocable', `${scanned.id} ${whyNotInvocable(scanned, this.#origin)}.`, chain);
    const read = known ? ok(known) : await readSkillBody(scanned, (name) => isKnown(this.#selection, name));
    if (!read.ok) return failure(read.reason, read.message, chain);
    const authored = read.value;
    const obstacle = whyNotInvocable(authored.skill, this.#origin, ancestors.length > 0);
    if (obstacle) return failure('not_invocable', `${scanned.id} ${obstacle}.`, chain);
    if (known) return undefined;

    const requires = new Set<string>();
    for (const name of new Set(authored.dependencies.map((dependency) => dependency.name))) {
      const found = resolveRequest(this.#selection, name);
      const failed = found.ok
        ? await this.add(found.value, path)
        : failure(found.reason, found.message, [...chain, name]);
      if (failed) return failed;
      if (found.ok) requires.add(found.value.ref);
    }
    const depth = Math.max(-1, ...Array.from(requires, (ref) => this.nodes.get(ref)?.depth ?? 0)) + 1;
    this.nodes.set(scanned.ref, { ...authored, requires: [...requires], depth });
    return undefined;
  }
}
