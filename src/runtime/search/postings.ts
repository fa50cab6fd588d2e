import createEngine from 'wink-bm25-text-search';
import { OTHER_TERM, type Term } from './vocabulary.ts';

type Field = 'title' | 'description';
type SkillTerms = Record<Field, readonly Term[]>;

/** The skills that have a term, by index, and what it scores in each. */
export interface Postings {
  indexes: number[];
  scores: number[];
}

const FIELD_WEIGHTS = { title: 2, description: 1 };
const BM25 = { k1: 1.5, b: 0.75 };
const SCORE_DECIMALS = 9;
/** The engine refuses to score fewer. */
const FEWEST_DOCUMENTS = 3;
const NO_TERMS: SkillTerms = { title: [], description: [] };

/**
 * The engine works out the BM25F score of each term in each skill. Its own search then takes over 100 ms on a large
 * library, so the scores are read out into flat lists, and the engine is let go.
 */
export function scorePostings(skills: readonly SkillTerms[]): Map<Term, Postings> {
  const engine = createEngine<Field>();
  engine.defineConfig({ fldWeights: FIELD_WEIGHTS, bm25Params: BM25 });
  for (let index = 0; index < Math.max(skills.length, FEWEST_DOCUMENTS); index++) {
    engine.addDoc(skills[index] ?? NO_TERMS, index);
  }
  engine.consolidate(SCORE_DECIMALS);

  const [tokenNumbers, documents] = [engine.getTokens(), engine.getDocs()];
  const byTerm = new Map<Term, Postings>();
  skills.forEach(({ title, description }, index) => {
    const scoreByToken = documents[index]?.freq ?? {};
    const post = (term: Term) => {
      if (term === OTHER_TERM) return;
      const postings = byTerm.get(term) ?? { indexes: [], scores: [] };
      if (postings.indexes.length === 0) byTerm.set(term, postings);
      else if (postings.indexes[postings.indexes.length - 1] === index) return;
      postings.indexes.push(index);
      postings.scores.push(scoreByToken[tokenNumbers[term] ?? -1] ?? 0);
    };
    title.forEach(post);
    description.forEach(post);
  });
  return byTerm;
}
