import type { FixCount, Urgency } from '../model/flaw';
import { plural } from '../text/prose';
import type { FirstFix } from './timeline';

export const URGENCY_WORDS: Record<Urgency, string> = {
  exploited: 'known exploited',
  critical: 'rated Critical',
  watched: 'on your watch list',
};

/** `fixes 41 CVEs, 1 known exploited`. */
export function describeFixes({ cves, exploited }: FixCount): string {
  return `fixes ${plural(cves, 'CVE')}${exploited ? `, ${exploited} ${URGENCY_WORDS.exploited}` : ''}`;
}

export function describeUndone(
  { first, by }: NonNullable<FirstFix['undone']>,
  spell: (label: string) => string,
): string {
  return `${spell(first)} fixed it first, but ${spell(by)} brought it back.`;
}
