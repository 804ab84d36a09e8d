/** What speaks against starting a group's update. No setting has a say here, so no snooze can hide any of it. */
import { analyseNodes } from '../../drain/analyse';
import type { ClusterIndex } from '../../drain/cluster-index';
import { findNodes } from '../../drain/nodes';
import type { DrainVerdict, Note } from '../../drain/result';
import { unique } from '../../model/collections';
import { blockedFinding, verdictsOf } from '../../scan/checks/update-blocked';
import { drainCommand } from '../../scan/fixes/commands';
import { wordFix } from '../../scan/fixes/wording';
import { launchLosses } from '../../scan/notes';
import type { Pool } from '../../scan/pools';
import { plural, sentenceList, sentenceOf } from '../../text/prose';
import type { PlanStep } from '../plan-file';
import type { Remark } from './outcome';

const MOST_WORKLOADS = 5;

const REFUSALS: Partial<Record<DrainVerdict, (workload: string) => string>> = {
  blocked: (workload) => `The drain will stop at ${workload}`,
  'at-risk': (workload) => `The drain puts ${workload} at risk`,
  unknown: (workload) => `The drain cannot be checked for ${workload}`,
};

export function cannotCheck(what: 'drain' | 'room for new nodes', why: string): Remark {
  return { text: sentenceOf(`The ${what} cannot be checked: ${why}`) };
}

/** The causes of `update-blocked`, whether or not a scan would call the group due. */
export function launchObstacles(pool: Pool): Remark[] {
  const verdicts = verdictsOf(pool).map(([, verdict]) => verdict);
  const finding = blockedFinding(verdicts, pool);
  if (finding) {
    const { fix, fixParts } = wordFix({ ...finding.fix, target: { ...pool.location, ...pool.launch } }, 'cli');
    const remedy = fixParts ? { text: `${fixParts.leadIn} run:`, command: fixParts.command } : { text: fix };
    return [{ text: `update-blocked: ${finding.summary}.` }, remedy];
  }
  const unknowns = verdicts.flatMap(({ unknown }) => unknown ?? []);
  if (unknowns.length > 0) return unknowns.map((why) => cannotCheck('room for new nodes', why));
  if (!verdicts.some(({ unread }) => unread)) return [];
  const reasons = unique(launchLosses(pool.region, [pool]).map(({ failure }) => failure.reason));
  return [cannotCheck('room for new nodes', sentenceList(reasons) || "the group's instances could not all be read")];
}

export interface DrainCheck {
  readonly obstacles: readonly Remark[];
  /** What is worth saying, and is no reason to refuse. */
  readonly caveats: readonly string[];
}

export function checkDrain(index: ClusterIndex, step: PlanStep, hasNodes: boolean, now: Date): DrainCheck {
  const blind = (why: string): DrainCheck => ({ obstacles: [cannotCheck('drain', why)], caveats: [] });
  const unlisted = index.cluster.missing.nodes;
  if (unlisted) return blind(`the nodes could not be listed (${unlisted.reason})`);
  const nodes = findNodes(index, { nodegroups: [step.nodegroup] });
  if (nodes.length === 0 && hasNodes) return blind('EKS says that the group has nodes, but the cluster lists none');

  const { verdict, workloads, notes } = analyseNodes(index, nodes, { now, by: 'eks' });
  const noted = (kind: Note['note']): Note[] => notes.filter(({ note }) => note === kind);
  const troubles = workloads.flatMap(({ verdict: own, namespace, name, brief }) => {
    const says = REFUSALS[own];
    return says ? { text: `${says(`${namespace}/${name}`)}: ${brief}.` } : [];
  });
  const unread = noted('not-read').map(({ subject }) => subject);
  const more = troubles.length - MOST_WORKLOADS;
  const details = {
    text: `For ${more > 0 ? `${plural(more, 'more workload')} and ` : ''}the fixes, run:`,
    command: drainCommand(step),
  };
  const grant = `${sentenceList(unread)} could not be listed. Grant the ClusterRole in examples/drain-rbac.yaml`;
  return {
    obstacles: [
      ...(unread.length > 0 ? [cannotCheck('drain', grant)] : []),
      ...(verdict in REFUSALS ? [...troubles.slice(0, MOST_WORKLOADS), details] : []),
    ],
    caveats: [
      ...workloads
        .filter((workload) => workload.verdict === 'slow')
        .slice(0, MOST_WORKLOADS)
        .map(({ namespace, name, brief }) => `The drain will be slow at ${namespace}/${name}: ${brief}.`),
      ...unique(noted('not-simulated').map(({ summary }) => summary)),
    ],
  };
}
