/** How the wave ended, and what state each group is in. */
import { groupBy } from '../../../model/collections';
import { plural } from '../../../text/prose';
import { commandLine, page, paragraph, type Screen } from '../../../text/terminal';
import type { Share } from '../choose';
import { isDone, type Result } from '../outcome';
import { fullName, LABELS, leftOver, remarkLines, wordOutcome } from './phrases';

const indent = 13;
const ORDER = Object.keys(LABELS);

export interface Summary {
  readonly share: Share;
  readonly results: readonly Result[];
  readonly interrupted: boolean;
  /** The command that was run. */
  readonly command: string;
}

function stateOf({ group }: Result): string | undefined {
  if (!group) return undefined;
  if (!group.ok) return group.kind === 'absent' ? 'deleted' : `state unknown, since ${group.reason}`;
  const { status = 'status unknown', releaseVersion = 'an unknown release' } = group.value;
  return `${status} on ${releaseVersion}`;
}

function resultLines(screen: Screen, result: Result): string[] {
  const { step, outcome } = result;
  const { brief = stateOf(result), remarks = [] } = wordOutcome(step, outcome);
  const line = [fullName(step), brief].filter(Boolean).join(' · ');
  return [...paragraph(screen, line, { indent, label: LABELS[outcome.kind] }), ...remarkLines(screen, remarks, indent)];
}

function adviceLines({ results, command }: Summary, screen: Screen): string[] {
  const has = (kind: Result['outcome']['kind']): boolean => results.some(({ outcome }) => outcome.kind === kind);
  const signedOut = results.some(({ group }) => group?.ok === false && group.kind === 'credentials');
  const first = signedOut ? 'sign in again and ' : has('failed') || has('refused') ? 'mend the cause and ' : '';
  const advice = `To carry on, ${first}run apply again. It skips what is done, and waits for what is running.`;
  return [...paragraph(screen, advice), commandLine(screen, command)];
}

export function summaryText(summary: Summary, screen: Screen): string {
  const { share, interrupted } = summary;
  // The worst come last, where the end of a log shows them.
  const results = summary.results.toSorted((a, b) => ORDER.indexOf(a.outcome.kind) - ORDER.indexOf(b.outcome.kind));
  const counts = [...groupBy(results, ({ outcome }) => outcome.kind)].map(
    ([kind, same]) => `${same.length} ${LABELS[kind].text.toLowerCase()}`,
  );
  const done = results.filter(({ outcome }) => isDone(outcome)).length;
  const isWhole = done === results.length;
  const wave = `Wave ${share.wave.name}${share.elsewhere.length > 0 ? ` in account ${share.account}` : ''}`;
  const tally = `${done} of ${plural(results.length, 'group')} at the target (${counts.join(', ')})`;
  const verdict = isWhole ? 'is done' : interrupted ? 'was interrupted' : 'is not done';
  return page([
    results.flatMap((result) => resultLines(screen, result)),
    [
      ...(results.length === 0
        ? paragraph(screen, `${wave} has no step to apply.`)
        : paragraph(screen, `${wave} ${verdict}: ${tally}.`, { tone: isWhole ? 'good' : 'critical' })),
      ...(results.length === 0 ? [] : leftOver(share).flatMap((text) => paragraph(screen, text))),
      ...(isWhole ? [] : adviceLines(summary, screen)),
    ],
  ]);
}
