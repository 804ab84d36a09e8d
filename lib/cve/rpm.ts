/** The order in which rpm puts versions. */

const RUNS = /\d+|[a-zA-Z]+|[~^]/g;

/** Where two versions part, `~` comes before the end of the text, `^` after it, then letters, and digits last. */
function rankOf(run: string | undefined): number {
  if (run === undefined) return 1;
  if (run === '~') return 0;
  if (run === '^') return 2;
  return /^\d/.test(run) ? 4 : 3;
}

function compareRuns(a: string | undefined, b: string | undefined): number {
  const byRank = rankOf(a) - rankOf(b);
  if (byRank !== 0 || a === undefined || b === undefined) return byRank;
  // A run of digits can be longer than a number holds.
  const [x, y] = /^\d/.test(a) ? [BigInt(a), BigInt(b)] : [a, b];
  return Number(x > y) - Number(x < y);
}

/** Compares two versions, or two releases. Negative when `a` is the older. */
export function compareRpmParts(a: string, b: string): number {
  const [left, right] = [a.match(RUNS) ?? [], b.match(RUNS) ?? []];
  for (let i = 0; i < Math.max(left.length, right.length); i++) {
    const order = left[i] === right[i] ? 0 : compareRuns(left[i], right[i]);
    if (order !== 0) return Math.sign(order);
  }
  return 0;
}

/** The release is what follows the last hyphen. An epoch is dropped, since the changelog gives none to compare it with. */
export function splitRpm(text: string): { version: string; release?: string } {
  const [, version = '', release] = /^(?:\d+:)?(.*?)(?:-([^-]*))?$/s.exec(text) ?? [];
  return { version, release };
}

/** Compares two `version-release` texts. If either has no release, their versions decide. */
export function compareRpm(a: string, b: string): number {
  const [x, y] = [splitRpm(a), splitRpm(b)];
  const byVersion = compareRpmParts(x.version, y.version);
  return byVersion || (x.release && y.release ? compareRpmParts(x.release, y.release) : 0);
}
