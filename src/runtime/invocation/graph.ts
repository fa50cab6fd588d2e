import type { Selection } from '../model/report.ts';
import type { Skill } from '../model/skill.ts';
import { type Authored, readAuthored } from './authored.ts';
import { gateOn, isKnown, resolveRequest } from './invocable.ts';
import { INVOCATION_LIMITS } from './limits.ts';
import type { FailureReason, InvocationFailure, Origin } from './types.ts';

export interface GraphNode extends Authored {
  /** Refs. */
  requires: readonly string[];
  /** The length of the longest chain of dependencies below it. */
  depth: number;
}

export type GraphFailure = Omit<InvocationFailure, 'request'>;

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

  /** After a failure with a chain, the graph holds a part of what was needed, and nothing of it may be sent. */
  async add(scanned: Skill, above: readonly Skill[] = []): Promise<GraphFailure | undefined> {
    const path = [...above, scanned];
    const chain = path.map(({ id }) => id);
    const known = this.nodes.get(scanned.ref);
    const { dependencyDepth, bodies } = INVOCATION_LIMITS;
    if (above.includes(scanned)) return failure('dependency_failed', 'That is a cycle.', chain);
    if (above.length + (known?.depth ?? 0) > dependencyDepth)
      return failure('dependency_failed', `Dependencies may go at most ${dependencyDepth} deep.`, chain);
    if (!known && this.nodes.size + path.length > bodies)
      return { reason: 'dependency_failed', message: `A message may load at most ${bodies} skills.`, chain };

    if (scanned.bodiless) return failure('not_invocable', `${scanned.id} ${gateOn(scanned, this.#origin)}.`, chain);
    const read = known ?? (await readAuthored(scanned, (name) => isKnown(this.#selection, name)));
    if ('ok' in read && !read.ok) return failure(read.reason, read.message, chain);
    const authored = 'ok' in read ? read.value : read;
    const gate = gateOn(authored.skill, this.#origin, above.length > 0);
    if (gate) return failure('not_invocable', `${scanned.id} ${gate}.`, chain);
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
