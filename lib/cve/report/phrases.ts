/** What the answers about a fleet and about releases say alike, in any format. */
import { groupBy } from '../../model/collections';
import type { FeedStatus, FlawStatus, Verdict } from '../../model/flaw';
import { paragraph, type Placement, type Screen, type Tone } from '../../text/terminal';
import { sentenceOf } from '../../text/prose';
import type { FlawFacts } from '../facts';

export const WORST_FIRST: readonly FlawStatus[] = ['exposed', 'unknown', 'fixed'];
export const TONES: Readonly<Record<FlawStatus, Tone>> = { exposed: 'critical', unknown: 'warning', fixed: 'good' };
export const MARKS: Readonly<Record<FlawStatus, string>> = { exposed: '🔴', unknown: '❔', fixed: '✅' };

/** Wide enough for the longest label, UNCHECKED. */
export const indent = 10;

export function labelled(status: FlawStatus, text = status.toUpperCase()): Placement {
  return { indent, label: { text, tone: TONES[status] }, tone: 'strong' };
}

export function titleOf({ id, knownExploited, exploitedSince }: FlawFacts): string {
  if (knownExploited === undefined) return id;
  if (!knownExploited) return `${id} · not in CISA's catalog of exploited flaws`;
  return `${id} · known exploited${exploitedSince === undefined ? '' : ` since ${exploitedSince}`}`;
}

/** Says so if no advisory names the flaw. */
export function silenceOn({ advisories }: FlawFacts, feeds: readonly FeedStatus[]): string | undefined {
  if (advisories.length > 0) return undefined;
  const isRead = ({ feed, readAt }: FeedStatus): boolean =>
    readAt !== undefined && (feed === 'amazonLinux' || feed === 'bottlerocketAdvisories');
  return feeds.some(isRead)
    ? 'No advisory that was read names it. It may not affect these images, or have no fix yet.'
    : 'No advisory was read.';
}

/** Such as `2 exposed, 1 fixed`. */
export function tallyOf(items: readonly Pick<Verdict, 'status'>[]): string {
  const counts = groupBy(items, ({ status }) => status);
  return WORST_FIRST.flatMap((status) =>
    counts.has(status) ? `${counts.get(status)?.length ?? 0} ${status}` : [],
  ).join(', ');
}

/** Such as `runc 1.1.11 is older than the fix, 1.1.12 (ALAS2023-2024-501, important).` */
export function evidenceOf(verdict: Verdict): string | undefined {
  const { status, package: name, version, fixedVersion, advisory, severity } = verdict;
  if (name === undefined) return undefined;
  const source = [advisory, severity].filter(Boolean).join(', ');
  // A kit's version comes with the kit's name.
  const own = version === undefined ? name : `${name}${version.includes(' ') ? ' of' : ''} ${version}`;
  const relation = { exposed: 'is older than the fix,', fixed: 'has reached the fix,', unknown: 'against the fix,' }[
    status
  ];
  if (version === undefined && fixedVersion === undefined)
    return advisory && `The advisory for ${name} is ${advisory}.`;
  const fix = fixedVersion === undefined ? '' : ` ${version === undefined ? 'needs' : relation} ${fixedVersion}`;
  return `${own}${fix}${source && ` (${source})`}.`;
}

export function failureLines(screen: Screen, failures: readonly string[]): string[] {
  const label = { text: 'UNCHECKED', tone: 'warning' } as const;
  return failures.flatMap((failure) => paragraph(screen, sentenceOf(failure), { indent, label }));
}
