import { setLatest } from '../collections.ts';
import type { Skill } from '../model/skill.ts';

/** All that a notice tells. When any of it changes, the notice is due again. */
const factOf = ({ name, path, description, traits }: Skill) => JSON.stringify([name, path, description, traits?.paths]);

/** What one conversation has been told. Each `note` method returns a way to take it back, for a cancelled call. */
export class Conversation {
  #catalog: string;
  readonly #notices = new Map<string, string>();
  /** The top refs of its last search. */
  ranking: readonly string[] | undefined;

  constructor(catalog: string) {
    this.#catalog = catalog;
  }

  hasSeen(catalog: string): boolean {
    return this.#catalog === catalog;
  }

  noteCatalog(catalog: string): () => void {
    const before = this.#catalog;
    this.#catalog = catalog;
    return () => {
      if (this.#catalog === catalog) this.#catalog = before;
    };
  }

  /** A dormant skill is awake from its notice on. */
  readonly isAwake = (skill: Skill): boolean =>
    this.#notices.has(skill.ref) && this.#notices.get(skill.ref) === factOf(skill);

  get hasAwakeSkills(): boolean {
    return this.#notices.size > 0;
  }

  noteNotice(skill: Skill): () => void {
    this.#notices.set(skill.ref, factOf(skill));
    return () => void this.#notices.delete(skill.ref);
  }
}

const MOST_CONVERSATIONS = 1000;

/** The conversations of one connection by id, each starting from the catalog that the connection began with. */
export function conversationsFrom(firstCatalog: string): (id: string | undefined) => Conversation {
  const known = new Map<string | undefined, Conversation>();
  return (id) => {
    const conversation = known.get(id) ?? new Conversation(firstCatalog);
    setLatest(known, id, conversation, MOST_CONVERSATIONS);
    return conversation;
  };
}
