import { groupBy, unique } from '../../model/collections';
import { plural, sentenceList } from '../../text/prose';
import { commandLine, page, paragraph, type Screen, type Tone } from '../../text/terminal';
import {
  compareVerdicts,
  VERDICTS,
  type Cause,
  type Drainer,
  type DrainReport,
  type Hold,
  type Note,
  type DrainVerdict,
  type WorkloadResult,
} from '../result';

const indent = 9;
const MOST_ALIKE = 3;

export const TONES: Readonly<Record<DrainVerdict, Tone>> = {
  blocked: 'critical',
  'at-risk': 'warning',
  unknown: 'warning',
  slow: 'info',
  clear: 'good',
};

const DRAINER_NAMES: Readonly<Record<Drainer, string>> = {
  eks: 'an EKS managed update',
  kubectl: 'kubectl drain',
  karpenter: 'Karpenter',
  suc: 'system-upgrade-controller',
};

const OUTLOOK: Readonly<Record<DrainVerdict, string>> = {
  blocked: 'The drain will stop.',
  'at-risk': 'The drain may fail or do harm.',
  unknown: 'Whether the drain goes through cannot be told.',
  slow: 'The drain should go through, with waits.',
  clear: 'Nothing stands in the way of the drain.',
};

/** Causes of one kind share their advice, which is said once with each one's command below it. */
export function causeLines(screen: Screen, causes: readonly Cause[], indent: number): string[] {
  return [...groupBy(causes, ({ cause }) => cause)].flatMap(([name, alike]) => {
    const shown = alike.slice(0, MOST_ALIKE);
    const more = alike.length - shown.length;
    const fixes = groupBy(
      shown.flatMap((cause) => cause.fixes),
      ({ text }) => text,
    );
    const best = new Set(shown.map((cause) => cause.fixes[0]?.text));
    return [
      ...shown.flatMap(({ summary }) => paragraph(screen, `${name}: ${summary}`, { indent })),
      ...(more > 0 ? paragraph(screen, `And ${more} more, which --format json lists.`, { indent, tone: 'faint' }) : []),
      ...[...fixes].flatMap(([text, same]) => [
        ...paragraph(screen, `${best.has(text) ? 'Fix' : 'Or'}: ${text}`, { indent }),
        ...unique(same.flatMap(({ command }) => command ?? [])).map((command) => commandLine(screen, command, indent)),
      ]),
    ];
  });
}

function workloadBlock(screen: Screen, { namespace, kind, name, verdict, pods, causes }: WorkloadResult): string[] {
  const label = { text: verdict.toUpperCase(), tone: TONES[verdict] };
  const answers = [...groupBy(pods, ({ eviction }) => eviction)].map(
    ([eviction, same]) =>
      `Eviction ${eviction}: ${sentenceList(
        same.map((pod) => `${pod.name} on ${pod.node}`),
        2,
      )}`,
  );
  return [
    ...paragraph(screen, `${namespace}/${name} · ${kind} · ${plural(pods.length, 'pod')}`, {
      indent,
      label,
      tone: 'strong',
    }),
    ...answers.flatMap((text) => paragraph(screen, text, { indent, tone: 'faint' })),
    ...causeLines(screen, causes, indent),
  ];
}

/** Pods that wait on the same missing list are one finding, however many workloads they belong to. */
function unreadBlock(screen: Screen, workloads: readonly [WorkloadResult, ...WorkloadResult[]]): string[] {
  if (workloads.length === 1) return workloadBlock(screen, workloads[0]);
  const names = sentenceList(workloads.map(({ namespace, name }) => `${namespace}/${name}`));
  return [
    ...paragraph(screen, names, { indent, label: { text: 'UNKNOWN', tone: TONES.unknown }, tone: 'strong' }),
    ...causeLines(screen, workloads[0].causes, indent),
  ];
}

/** Annotated nodes are one finding, however many there are. */
export function holdBlocks(
  screen: Screen,
  holds: readonly Hold[],
  indent: number,
): { verdict: DrainVerdict; lines: string[] }[] {
  return [...groupBy(holds, (hold) => (hold.kind === 'Node' ? hold.kind : hold)).values()].map((same) => {
    const [{ kind, name, nodes, verdict }] = same;
    const title =
      kind === 'Node'
        ? `${sentenceList(same.map((hold) => hold.name))} · ${same.length > 1 ? 'Nodes' : 'Node'}`
        : `${name} · NodePool · ${plural(nodes.length, 'node')}`;
    const label = { text: verdict.toUpperCase(), tone: TONES[verdict] };
    const causes = same.flatMap((hold) => hold.causes);
    return {
      verdict,
      lines: [...paragraph(screen, title, { indent, label, tone: 'strong' }), ...causeLines(screen, causes, indent)],
    };
  });
}

export function drainedBy(drainers: DrainReport['drainers']): string {
  const names = drainers.map(({ by, nodes }) =>
    drainers.length > 1 ? `${DRAINER_NAMES[by]} (${plural(nodes.length, 'node')})` : DRAINER_NAMES[by],
  );
  return `drained by ${sentenceList(names)}`;
}

function noteLines(screen: Screen, notes: readonly Note[]): string[] {
  return [...groupBy(notes, ({ note, summary }) => `${note}: ${summary}`)].flatMap(([text, same]) => [
    ...paragraph(screen, sentenceList(unique(same.map(({ subject }) => subject)), 5), {
      indent,
      label: { text: 'NOTE', tone: 'faint' },
    }),
    ...paragraph(screen, text, { indent, tone: 'faint' }),
  ]);
}

export function drainTable(
  { drainers, verdict, nodes, holds, pods, workloads, notes }: DrainReport,
  source: string,
  screen: Screen,
): string {
  const byVerdict = groupBy(pods, (pod) => pod.verdict);
  const counts = VERDICTS.flatMap((one) =>
    byVerdict.has(one) ? `${(byVerdict.get(one)?.length ?? 0).toLocaleString('en-US')} ${one}` : [],
  );
  const groups = groupBy(workloads, (workload) =>
    workload.causes.every(({ cause }) => cause === 'missing-data')
      ? workload.causes.map(({ summary }) => summary).join()
      : workload,
  );
  const blocks = [
    ...holdBlocks(screen, holds, indent),
    ...[...groups.values()].map((group) => ({ verdict: group[0].verdict, lines: unreadBlock(screen, group) })),
  ].sort((a, b) => compareVerdicts(a.verdict, b.verdict));
  const tally = `${plural(pods.length, 'pod')} on ${plural(nodes.length, 'node')}${counts.length > 0 ? ': ' : ''}${counts.join(', ')}.`;
  return page([
    paragraph(screen, `${source} · ${drainedBy(drainers)}`, { tone: 'strong' }),
    ...blocks.map(({ lines }) => lines),
    // The hold on such a node says the same.
    noteLines(
      screen,
      notes.filter(({ note }) => note !== 'node-do-not-disrupt'),
    ),
    [...paragraph(screen, OUTLOOK[verdict], { tone: TONES[verdict] }), ...paragraph(screen, tally)],
  ]);
}
