import { distance } from 'fastest-levenshtein';

const MOST_MATCHES = 3;

/** The candidates that someone who typed `typed` most likely meant, by any of their spellings. */
export function nearest<Candidate>(
  typed: string,
  candidates: readonly Candidate[],
  spellings: (candidate: Candidate) => string[],
): Candidate[] {
  const wanted = typed.toLowerCase();
  const tolerance = Math.max(2, Math.floor(wanted.replace(/^.*:/, '').length / 3));
  const gap = (spelling: string) => {
    const text = spelling.toLowerCase();
    const edits = distance(wanted, text);
    return wanted.length > 2 && text.includes(wanted) ? Math.min(edits, tolerance) : edits;
  };
  return candidates
    .map((candidate) => ({ candidate, gap: Math.min(...spellings(candidate).map(gap)) }))
    .filter((match) => match.gap <= tolerance)
    .sort((a, b) => a.gap - b.gap)
    .slice(0, MOST_MATCHES)
    .map(({ candidate }) => candidate);
}

export const didYouMean = (matches: readonly string[]) =>
  matches.length > 0 ? ` Did you mean ${matches.join(' or ')}?` : '';

/** Names a model as unknown. There are few models, so the nearest are worth naming however far off they are. */
export function describeUnknownModel(typed: string, models: readonly { id: string; name?: string }[]): string {
  const close = nearest(typed, models, ({ id, name = id }) => [id, name]);
  const gap = ({ id }: { id: string }) => distance(typed.toLowerCase(), id.toLowerCase());
  const offered = close.length > 0 ? close : models.toSorted((a, b) => gap(a) - gap(b)).slice(0, MOST_MATCHES);
  return `The model "${typed}" is unknown. Nearest known: ${offered.map(({ id }) => id).join(', ')}.`;
}
