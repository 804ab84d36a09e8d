/** `1 day`, `3,000 days`. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${String(count).replace(/(?<!\.\d*)\B(?=(\d{3})+(\.|$))/g, ',')} ${count === 1 ? one : many}`;
}

/** Cuts text to at most `length` UTF-16 units, never through a character. */
export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** `a, b, c and 37 more`. `count` is the whole number, where the names are only some of them. */
export function someOf(names: readonly string[], most = 5, count = names.length): string {
  const shown = names.slice(0, most);
  return shown.join(', ') + (count > shown.length ? ` and ${count - shown.length} more` : '');
}

/** As `someOf`, within a sentence: `a, b and c`. A single name too many is shown, since "and 1 more" is no shorter. */
export function sentenceList(names: readonly string[], most = 3): string {
  if (names.length > most + 1) return someOf(names, most);
  return [names.slice(0, -1).join(', '), ...names.slice(-1)].filter(Boolean).join(' and ');
}

/** A name at the start, such as `eks:ListClusters` or our own, keeps its spelling. */
export function sentenceOf(clause: string): string {
  return `${clause.replace(/^(?!patchwatch|eksctl)[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/\.$/, '')}.`;
}
