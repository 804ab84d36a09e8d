/** Words that the preview, the log and the summary share. */
import { groupBy } from '../../../model/collections';
import { formatDuration } from '../../../text/durations';
import { plural, someOf } from '../../../text/prose';
import { shellCommand } from '../../../text/shell';
import { fixLines, type Screen, type Tone } from '../../../text/terminal';
import type { PlanStep } from '../../plan-file';
import type { Share } from '../choose';
import type { Outcome, Remark } from '../outcome';

export const LABELS: Readonly<Record<Outcome['kind'], { text: string; tone: Tone }>> = {
  updated: { text: 'UPDATED', tone: 'good' },
  skipped: { text: 'SKIPPED', tone: 'faint' },
  'not-started': { text: 'NOT STARTED', tone: 'warning' },
  refused: { text: 'REFUSED', tone: 'warning' },
  unconfirmed: { text: 'UNCONFIRMED', tone: 'warning' },
  running: { text: 'UNFINISHED', tone: 'warning' },
  failed: { text: 'FAILED', tone: 'critical' },
};

export function shortName({ cluster, nodegroup }: PlanStep): string {
  return `${cluster}/${nodegroup}`;
}

export function fullName(step: PlanStep): string {
  return `${shortName(step)} · ${step.region}`;
}

function runningRemarks({ region, cluster, nodegroup }: PlanStep, why: string, updateId?: string): Remark[] {
  if (updateId === undefined) {
    return [{ text: `The request got no answer (${why}), so the update may have started. If so, it goes on in EKS.` }];
  }
  const where = ['--region', region, '--name', cluster, '--nodegroup-name', nodegroup, '--update-id', updateId];
  return [
    {
      text: `The update goes on in EKS, but apply stopped following it: ${why}. To see how it stands, run:`,
      command: shellCommand(['aws', 'eks', 'describe-update', ...where]),
    },
  ];
}

/** A few words for the step's own line, and what goes below it. */
export function wordOutcome(step: PlanStep, outcome: Outcome): { brief?: string; remarks?: readonly Remark[] } {
  switch (outcome.kind) {
    case 'updated':
      return { brief: `on ${outcome.release} after ${formatDuration(outcome.took)}` };
    case 'skipped':
      return {
        brief: `already on ${outcome.release}${outcome.release === step.to ? '' : `, past ${step.to}`}`,
        remarks: outcome.unwell === undefined ? [] : [{ text: `But the group is ${outcome.unwell}.` }],
      };
    case 'running':
      return { remarks: runningRemarks(step, outcome.why, outcome.updateId) };
    case 'unconfirmed':
      return {
        remarks: [{ text: `EKS says that the update succeeded, but the release was not read again: ${outcome.why}.` }],
      };
    case 'not-started':
      return {};
    default:
      return { remarks: outcome.remarks };
  }
}

export function remarkLines(screen: Screen, remarks: readonly Remark[], indent: number): string[] {
  return remarks.flatMap(({ text, command }) => fixLines(screen, indent, text, command));
}

/** What belongs to the wave and is not this run's to do, so that "done" is not taken for more than it is. */
export function leftOver({ wave, elsewhere, account, gaps }: Share): string[] {
  const count = (pools: readonly { account: string }[]): number =>
    pools.filter((one) => one.account === account).length;
  const [held, owned] = [count(wave.held), count(wave.leftToOwner)];
  return [
    ...[...groupBy(elsewhere, (step) => step.account)].map(
      ([other, steps]) =>
        `Left for account ${other}: ${someOf(steps.map(shortName))}. Apply the wave with its credentials and --account ${other}.`,
    ),
    ...(held > 0 ? [`The plan holds back ${plural(held, 'pool')} of this wave, and says why.`] : []),
    ...(owned > 0 ? [`The plan leaves ${plural(owned, 'pool')} of this wave to another tool.`] : []),
    ...(gaps > 0 ? [`The plan could not read ${plural(gaps, 'part')} of the fleet, so it may lack steps.`] : []),
  ];
}
