import { closest, distance } from 'fastest-levenshtein';

const bare = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, '');

/** The known word that a typo most likely meant, if any is near. */
export function nearest(typo: string, known: readonly string[]): string | undefined {
  const word = bare(typo);
  const words = known.map(bare);
  const best = closest(word, words);
  const near = distance(word, best) <= Math.max(2, Math.floor(word.length / 3));
  return known[near ? words.indexOf(best) : words.findIndex((other) => word.length > 3 && other.startsWith(word))];
}

/** The fix for a word that is not one of the known ones. */
export function chooseFrom(typo: unknown, known: readonly string[]): string {
  const guess = typeof typo === 'string' ? nearest(typo, known) : undefined;
  return guess === undefined ? `Use one of ${known.join(', ')}.` : `Did you mean ${guess}?`;
}

const lastWord = (name: string): string => bare(name.split(/(?<=[a-z])(?=[A-Z])|[-_]/).at(-1) ?? '');

/** The fix for an unknown prop. A wrong name is often no typo, but ends as the right one does, as `kmsKey` does. */
export function chooseProp(wrong: string, known: readonly string[]): string {
  const guess = nearest(wrong, known) ?? known.find((name) => lastWord(name) === lastWord(wrong));
  return `${guess === undefined ? '' : `Did you mean ${guess}? `}Use one of ${known.join(', ')}.`;
}
