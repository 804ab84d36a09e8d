/** How a finding is named and ordered, in any format. */
import { isFlawFinding } from '../../model/alert';
import { groupBy, uniqueBy } from '../../model/collections';
import { EVERY, worstFirst, type Finding, type Note } from '../../model/finding';
import { FLAW_NOTE } from '../../model/flaw';
import { clusterId } from '../../model/scan';
import { siteOf, type Naming } from '../../text/accounts';
import { placeOf } from '../../text/findings';
import { plural, someOf } from '../../text/prose';
import { blockersAmong } from '../blocked';
import { checkOf } from '../checks';
import { withAllIds } from './flaws';

/** The move from the running version, unless the summary already names it. */
export function changeOf(finding: Finding): string | undefined {
  const { current, recommended } = finding;
  return current && recommended && !checkOf(finding)?.summaryNamesVersions ? `${current} → ${recommended}` : undefined;
}

/** Says what the dates mean, if any finding counts from one. */
export function datingOf(findings: readonly Finding[]): string | undefined {
  return findings.some(({ releasesBehind }) => releasesBehind !== undefined)
    ? 'Days behind count from the day on which the first missed release was built. A release comes out some days later.'
    : undefined;
}

/** One entry for each thing that the notes say, with every place of which they say it. What is said of many places comes last. */
export function notesByText(notes: readonly Note[] = []): [Note, ...Note[]][] {
  return [...groupBy(notes, ({ text }) => text).values()].sort((a, b) => a.length - b.length);
}

/** A note that stands for several accounts carries the id of only the first, which must not be named alone. */
export function breadthOf(naming: Naming, { account, code, names }: Note): string | undefined {
  if (naming(account) === undefined) return undefined;
  if (code === FLAW_NOTE.unchecked) return 'every account';
  return names?.includes(account) ? plural(names.length, 'account') : undefined;
}

/** What a note is about, and where that is. */
export function whereOfNote(naming: Naming, note: Note): { place: string; site: string } {
  const breadth = breadthOf(naming, note);
  if (breadth === undefined) return { place: placeOf(note), site: siteOf(naming, note) };
  return { place: breadth, site: note.names && note.region !== EVERY ? note.region : '' };
}

/** Urgent flaws, then the rest worst first, with the snoozed last. */
export function openFirst(a: Finding, b: Finding): number {
  return (
    Number(!!a.snoozed) - Number(!!b.snoozed) || Number(isFlawFinding(b)) - Number(isFlawFinding(a)) || worstFirst(a, b)
  );
}

/** For each cluster with an upgrade of several steps: its findings, step by step. */
export function upgradePlans(findings: readonly Finding[]): [Finding, ...Finding[]][][] {
  const ordered = findings.filter(({ step, snoozed }) => step !== undefined && !snoozed);
  return [...groupBy(ordered, clusterId).values()]
    .filter((own) => own.some((finding) => checkOf(finding)?.kind === 'version'))
    .map((own) => [
      ...groupBy(
        own.toSorted((a, b) => (a.step ?? 0) - (b.step ?? 0)),
        ({ step }) => step,
      ).values(),
    ])
    .filter((steps) => steps.length > 1);
}

const TASKS: Partial<Record<string, string>> = {
  'version-support': 'upgrade the control plane',
  insight: 'clear the upgrade insights',
};
const VERBS: Partial<Record<string, string>> = {
  'ami-end-of-life': 'move off the old image of',
  'version-skew': 'upgrade',
  'update-blocked': 'unblock',
  'nodegroup-update-failed': 'repair',
  'nodegroup-health': 'repair',
  'addon-health': 'repair',
};

/** One step of an upgrade in a few words, for a reader who is not shown its findings. */
function taskOf(step: readonly Finding[]): string {
  const worstOfEach = uniqueBy(step.toSorted(worstFirst), ({ resource }) => resource);
  const tasks = [...groupBy(worstOfEach, ({ check }) => TASKS[check] ?? VERBS[check] ?? 'update')].map(
    ([words, same]) =>
      TASKS[same[0].check]
        ? words
        : `${words} ${someOf(
            same.map(({ resource }) => resource),
            2,
          )}`,
  );
  return tasks.join(', and ');
}

/** Worst first is not the order in which an upgrade works, so each fix that is part of one says its turn. By id. */
export function turnsOf(findings: readonly Finding[]): Map<string, string> {
  return new Map(
    upgradePlans(findings).flatMap((steps) =>
      steps.flatMap((step, i) => {
        const earlier = steps.slice(0, i).map((one, n) => `${n + 1}. ${taskOf(one)}`);
        const before = i > 0 ? ` Before it: ${earlier.join('; ')}.` : '';
        return step.map(
          ({ id, cluster }) => [id, `Step ${i + 1} of ${steps.length} in the upgrade of ${cluster}.${before}`] as const,
        );
      }),
    ),
  );
}

/** Each finding whose fix is a blocked update says so in its last note, which stands right above that fix. */
export function withBlockers(findings: readonly Finding[]): Finding[] {
  const blockerOf = blockersAmong(findings);
  return findings.map((finding) => {
    const blocker = blockerOf(finding);
    const note = blocker && `See ${blocker.check} first, since ${blocker.summary}.`;
    return note ? { ...finding, notes: [...(finding.notes ?? []), note] } : finding;
  });
}

/** The findings as a report lists them, each with its turn as its first note. */
export function listed(findings: readonly Finding[]): Finding[] {
  const turns = turnsOf(findings);
  return withBlockers(findings)
    .sort(openFirst)
    .map(withAllIds)
    .map((finding) => {
      const turn = turns.get(finding.id);
      return turn ? { ...finding, notes: [turn, ...(finding.notes ?? [])] } : finding;
    });
}
