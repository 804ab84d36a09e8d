/** CVE ids and the releases that fix them, as users type them. A `…Fix` function returns nothing for a good value. */
import { groupBy, unique } from '../model/collections';
import { CVE_ID, type WatchedFlaw } from '../model/flaw';
import { isoDay } from '../model/time';
import type { Settings } from './settings';

/** In capitals, and with plain hyphens for the dashes that a web page or a chat may have put in. */
export function cveIdOf(typed: string): string {
  return typed
    .trim()
    .toUpperCase()
    .replace(/\p{Dash}/gu, '-');
}

export function cveIdFix(typed: string): string | undefined {
  const id = cveIdOf(typed);
  if (CVE_ID.test(id)) return undefined;
  if (/^(ALAS|BRSA|GHSA)/.test(id)) return 'That is an advisory: use the id of a CVE that it names.';
  const guess = id.replace(/^(?:CVE\W?)?(\d{4})[\W_](\d{4,19})\W?$/, 'CVE-$1-$2');
  return CVE_ID.test(guess) ? `Did you mean ${guess}?` : 'Use a CVE id, such as CVE-2026-31431.';
}

const DATED = /^(?:al2023@|\d\.\d+(?:\.\d+)?-)?v?(20\d{6})$/i;
/** A build's hash may be all digits, so a dated release is looked for first. */
const NUMBERED = /^(?:bottlerocket@)?v?([1-9]\d?(?:\.(?:0|[1-9]\d{0,2})){2})(?:-[\da-f]{8})?$/i;

function labelOf(typed: string | number): string | undefined {
  const text = String(typed).trim();
  return (DATED.exec(text) ?? NUMBERED.exec(text))?.[1];
}

const isDate = (label: string): boolean => !label.includes('.');

function isRealDay(label: string): boolean {
  const day = label.replace(/(....)(..)/, '$1-$2-');
  return !Number.isNaN(Date.parse(day)) && isoDay(day) === day;
}

export function releaseFix(typed: string | number): string | undefined {
  const label = labelOf(typed);
  if (label === undefined) {
    return 'Use a release of Amazon Linux, such as v20260505, or all three numbers of one of Bottlerocket, such as 1.57.0.';
  }
  return !isDate(label) || isRealDay(label)
    ? undefined
    : `A release is named after its day, as YYYYMMDD, and ${label} is no day.`;
}

/** The bare labels in a `fixedIn`, in a fixed order. What is no release is left out. */
export function labelsOf(fixedIn: unknown): string[] {
  const typed = [fixedIn].flat().filter((item) => typeof item === 'string' || typeof item === 'number');
  return unique(typed.flatMap((item) => (releaseFix(item) ? [] : (labelOf(item) ?? [])))).sort((a, b) =>
    b.localeCompare(a, 'en', { numeric: true }),
  );
}

export function oneForEachFamilyFix(labels: readonly string[]): string | undefined {
  const rivals = [...groupBy(labels, isDate).values()].find((family) => family.length > 1);
  return rivals && `It names ${rivals.join(' and ')} for one kind of image: keep the first release that has the fix.`;
}

/** One entry for each id. The list must already be valid. */
export function watchedFlaws(entries: Settings['cveWatch'] = []): WatchedFlaw[] {
  const full = entries.map((entry) => (typeof entry === 'string' ? { id: entry } : entry));
  return [...groupBy(full, ({ id }) => cveIdOf(id))].map(([id, same]) => ({
    id,
    fixedIn: labelsOf(same.flatMap(({ fixedIn }) => fixedIn)),
  }));
}
