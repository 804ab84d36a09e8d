/** Where files say nothing of what belongs together, what lies closest does. */

/** The folder of a file, as reports name both. */
export const folderOf = (file: string): string => file.slice(0, Math.max(0, file.lastIndexOf('/'))) || '.';

/** How many folders two files have in common. A file is closer to itself, and then to those beside it. */
function closeness(a: string, b: string): number {
  const [left, right] = [a.split('/'), b.split('/')];
  const shared = left.findIndex((part, i) => part !== right[i]);
  if (shared < 0) return Infinity;
  return shared + (left.length === shared + 1 && right.length === shared + 1 ? 0.5 : 0);
}

/** Those of the items that are closest to a file. */
export function nearest<T>(items: readonly T[], fileOf: (item: T) => string, file: string): T[] {
  const distances = items.map((item) => closeness(fileOf(item), file));
  const best = distances.reduce((a, b) => Math.max(a, b), 0);
  return items.filter((_, i) => distances[i] === best);
}
