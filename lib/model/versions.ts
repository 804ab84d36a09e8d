export function numbersOf(version: string): number[] {
  return version.split('.').map(Number);
}

export function compareNumbers(a: readonly number[], b: readonly number[]): number {
  return a.map((part, i) => part - (b[i] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

export function nextMinor(version: string): string {
  return version.replace(/\d+$/, (minor) => String(Number(minor) + 1));
}

/** How many Kubernetes minors lie from one version to another; negative when `to` is the older. */
export function minorsBetween(from: string, to: string): number {
  return (numbersOf(to)[1] ?? 0) - (numbersOf(from)[1] ?? 0);
}

/** The minors after `from`, up to and including `to`. */
export function minorsUpTo(from: string, to: string): string[] {
  const [major = 1, minor = 0] = numbersOf(from);
  return Array.from({ length: Math.max(0, minorsBetween(from, to)) }, (_, i) => `${major}.${minor + i + 1}`);
}

/** `1.19` for `v1.19.6-eksbuild.7`, and empty for a version that cannot be read. */
export function addonMinor(version: string): string {
  return addonNumbers(version)?.slice(0, 2).join('.') ?? '';
}

/** Major, minor, patch and build of a version such as `v1.19.6-eksbuild.7`. */
export function addonNumbers(version: string): number[] | undefined {
  const core = /^v?(\d+\.\d+\.\d+)(?:[-+.]|$)/.exec(version)?.[1];
  return core === undefined ? undefined : [...numbersOf(core), Number(/eksbuild\.(\d+)/.exec(version)?.[1] ?? 0)];
}

/** Negative when `a` is the older. A version that cannot be parsed is older than any that can. */
export function compareAddonVersions(a: string, b: string): number {
  return compareNumbers(addonNumbers(a) ?? [-1], addonNumbers(b) ?? [-1]);
}
