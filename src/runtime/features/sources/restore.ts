// Gets the very files that lock entries name: from the locked commit, or else from the version with the recorded hash.
import { groupBy } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { JobOptions } from '../../model/job.ts';
import type { Origin } from '../../model/origin.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { History } from '../update/upstream.ts';
import { fetchRepository } from './fetch.ts';
import { folderOfKey, type OfferedSkill, pickSkills } from './find-skills.ts';
import { hasHash } from './locks.ts';
import { type LoadedSkill, type Offer, offerTree, openSource } from './offer.ts';
import type { Repository } from './repository.ts';
import { parseRemote } from './source.ts';

export interface Restored extends LoadedSkill {
  isFetched: boolean;
}

export class Restorer {
  /** One for each origin that it was given. */
  readonly results = new Map<Origin, Result<Restored>>();
  readonly #env: Environment;
  readonly #job: JobOptions;
  readonly #offers: Offer[] = [];

  constructor(env: Environment, job: JobOptions) {
    this.#env = env;
    this.#job = job;
  }

  /** Fetches each repository once. What fails for one source or entry does not stop the others. */
  async restore(origins: readonly Origin[]): Promise<void> {
    const sourceOf = ({ url, localPath, source }: Origin) => (url ? `git ${source}` : localPath);
    for (const same of groupBy(origins, sourceOf).values()) {
      const { url, localPath } = same[0] as Origin;
      try {
        if (url) await this.#fromRepository(url, same);
        else if (localPath) await this.#fromFolder(localPath, same);
        else
          for (const each of same) this.results.set(each, refuse('bad_entry', `It cannot be fetched: ${each.fault}.`));
      } catch (error) {
        this.#job.signal?.throwIfAborted();
        this.#fail(same, refuse('read_failed', errorMessage(error)));
      }
    }
  }

  /** Removes the folders of the results, which are only for looking at. Their content can still be written. */
  close(): void {
    for (const offer of this.#offers.splice(0)) offer.close();
  }

  #fail(origins: readonly Origin[], refusal: Result<never>): void {
    for (const origin of origins) this.results.set(origin, refusal);
  }

  /** Takes each skill from the offer by its path, or where an old entry has none, by its name. */
  async #take(opened: Result<Offer>, origins: readonly Origin[]): Promise<void> {
    if (!opened.ok) return this.#fail(origins, opened);
    const offer = opened.value;
    this.#offers.push(offer);
    const byFolder = new Map(
      offer.skills.flatMap((skill) => [skill.key, ...skill.copies].map((key) => [folderOfKey(key), skill])),
    );
    function find({ folder, lock, localPath }: Origin): OfferedSkill | undefined {
      // The offer for one skill starts at its folder, or where that is a link, at its target.
      if (folder !== undefined) return byFolder.get(folder) ?? (offer.commit && !origins[1] ? offer.top : undefined);
      const named = pickSkills(offer.skills, [lock?.name ?? '']);
      return named.ok ? named.value[0] : localPath ? offer.top : undefined;
    }
    const found = origins.flatMap((origin) => {
      const [{ folder, lock }, skill] = [origin, find(origin)];
      const at = offer.commit ? ` at ${offer.commit.slice(0, 7)}` : '';
      if (!skill)
        this.#fail([origin], refuse('not_found', `${offer.label}${at} has no skill ${folder || lock?.name}.`));
      return skill ? { origin, skill } : [];
    });
    const loaded = await offer.load([...new Set(found.map(({ skill }) => skill))], this.#job);
    if (!loaded.ok) return this.#fail(origins, loaded);
    const byKey = new Map(loaded.value.map((skill) => [skill.key, skill]));
    for (const { origin, skill } of found)
      this.results.set(origin, ok({ ...(byKey.get(skill.key) as LoadedSkill), isFetched: offer.isFetched }));
  }

  #lacksHash(origin: Origin): boolean {
    const result = this.results.get(origin);
    return !result?.ok || !hasHash(result.value.record, origin);
  }

  /** A lock may name any folder of this machine, so only one that has the recorded hash is copied. */
  async #fromFolder(source: string, origins: readonly Origin[]): Promise<void> {
    const looksInside = origins.some(({ folder }) => folder);
    const opened = await openSource(this.#env, { source, from: source }, { ...this.#job, looksInside });
    await this.#take(opened, origins);
    const changed = origins.filter((origin) => this.results.get(origin)?.ok && this.#lacksHash(origin));
    this.#fail(changed, refuse('hash_not_found', `The files in ${source} are not those that the lock records.`));
  }

  async #fromRepository(url: string, origins: readonly Origin[]): Promise<void> {
    const remote = parseRemote(url);
    if (!remote.ok) return this.#fail(origins, remote);
    const refs = [...new Set(origins.flatMap(({ commit }) => commit ?? []))];
    const history = origins.some(({ commit }) => !commit);
    const fetched = await fetchRepository(this.#env, remote.value, { ...this.#job, refs, history });
    if (!fetched.ok) return this.#fail(origins, fetched);
    const repository = fetched.value;

    const unlocked: Origin[] = [];
    for (const [commit, same] of groupBy(origins, (origin) => origin.commit)) {
      if (commit && (await repository.hasCommits([commit]))) await this.#takeAt(repository, commit, same);
      // A history that was rewritten may still hold the same files.
      else if (!commit || same.every(({ hash }) => hash)) unlocked.push(...same);
      else this.#fail(same, refuse('unknown_ref', `${url} has no commit ${commit}.`));
    }
    for (const [ref, same] of groupBy(unlocked, (origin) => origin.ref)) {
      const tip = await repository.resolve(ref);
      if (tip.ok) await this.#findByHash(repository, tip.value.commit, same);
      else this.#fail(same, tip);
    }
  }

  async #takeAt(repository: Repository, commit: string, origins: readonly Origin[]): Promise<void> {
    const { url, github } = repository.remote;
    const { tree, treeId } = await repository.treeWithId(commit);
    // For one skill, the others need not be read.
    const folder = origins.length === 1 ? origins[0]?.folder : undefined;
    const opened = { tree, treeId, folder, commit, label: github ?? url, origin: { url, commit } };
    await this.#take(await offerTree(this.#env, opened), origins);
  }

  /** Most skills have not changed since they were locked, so the newest commit is tried for all before any history. */
  async #findByHash(repository: Repository, tip: string, origins: readonly Origin[]): Promise<void> {
    await this.#takeAt(repository, tip, origins);
    const history = new History(repository);
    for (const origin of origins.filter((each) => each.hash && this.#lacksHash(each))) {
      const newest = this.results.get(origin);
      const folder = origin.folder ?? (newest?.ok ? folderOfKey(newest.value.key) : undefined);
      const version = folder === undefined ? undefined : await history.search([tip], folder, origin.hash, new Map());
      const gone = origin.commit ? `has no commit ${origin.commit.slice(0, 7)}, and no other` : 'has no commit';
      const message = `${origin.source} ${gone} in which its files have the recorded hash.`;
      if (version) await this.#takeAt(repository, version.commit, [origin]);
      else this.#fail([origin], refuse('hash_not_found', message));
    }
  }
}
