/** What `apply` shows before it asks. */
import { groupBy, unique } from '../../../model/collections';
import { elapsed, MINUTE } from '../../../model/time';
import { formatDuration } from '../../../text/durations';
import { plural } from '../../../text/prose';
import { alignColumns, page, paragraph, type Screen } from '../../../text/terminal';
import type { Plan, PlanStep } from '../../plan-file';
import type { Share } from '../choose';
import { stepsToDo, type Standing } from '../standing';
import { leftOver } from './phrases';

const indent = 10;
const TONES = { update: 'strong', wait: 'strong', skip: 'faint', refuse: 'warning' } as const;

export interface Preview {
  readonly plan: Plan;
  readonly share: Share;
  readonly standings: ReadonlyMap<PlanStep, Standing>;
  readonly parallel: number;
  readonly skipChecks: boolean;
}

const clusterOf = ({ cluster, region }: PlanStep): string => `${cluster} · ${region}`;

function intentOf(step: PlanStep, standing: Standing): { verb: keyof typeof TONES; what: string; why?: string } {
  const what = `${step.from} → ${step.to}`;
  switch (standing.kind) {
    case 'due': {
      const found = step.blockers.map(({ summary }) => summary.replace(/\.$/, '')).join('; ');
      return {
        verb: 'update',
        what,
        why: found ? `From the plan: ${found}.` : undefined,
      };
    }
    case 'skipped':
      return { verb: 'skip', what: `already on ${standing.release}` };
    case 'updating':
      return { verb: 'wait', what, why: 'An update is in progress. If it leaves the group as planned, ours follows.' };
    case 'unread':
      return { verb: 'update', what, why: `It could not be read just now: ${standing.why}.` };
    case 'unfit':
      return { verb: 'refuse', what, why: standing.why };
  }
}

function stepLines(own: readonly (readonly [PlanStep, Standing])[], screen: Screen): string[] {
  const intents = own.map(([step, standing]) => ({ step, ...intentOf(step, standing) }));
  const rows = alignColumns(intents.map(({ step, what }) => [step.nodegroup, what]));
  return intents.flatMap(({ verb, why }, i) => [
    ...paragraph(screen, rows[i] ?? '', { indent, label: { text: `  ${verb}`, tone: TONES[verb] } }),
    ...(why === undefined ? [] : paragraph(screen, why, { indent, tone: 'faint' })),
  ]);
}

/** A long wave's first rows have scrolled away by the time that the question is asked. */
function sizeOf(steps: readonly PlanStep[], clusters: number): string {
  const nodes = steps.reduce((sum, step) => sum + (step.nodes ?? NaN), 0);
  const size = Number.isNaN(nodes) ? '' : `, which had ${plural(nodes, 'node')} when planned`;
  return `To update: ${plural(steps.length, 'group')} in ${plural(clusters, 'cluster')}${size}.`;
}

function methodLines(steps: readonly PlanStep[], { parallel, skipChecks }: Preview, screen: Screen): string[] {
  const all = unique(steps.map(clusterOf)).length;
  const clusters = Math.min(parallel, all);
  const pace = `One group at a time${clusters > 1 ? ` in a cluster, and ${clusters} clusters side by side` : ''}.`;
  const checks = skipChecks
    ? '--skip-drain-check: nothing checks that the pods can move, or that new nodes can launch.'
    : 'Each group is checked just before its turn, and refused unless it can drain.';
  return [
    ...paragraph(screen, sizeOf(steps, all), { tone: 'strong' }),
    ...paragraph(screen, `An update replaces every node of its group, and cannot be cancelled. ${pace}`),
    ...paragraph(screen, checks, { tone: skipChecks ? 'warning' : undefined }),
  ];
}

export function previewText(preview: Preview, now: Date, screen: Screen): string {
  const { plan, share, standings } = preview;
  const age = elapsed(plan.createdAt, now);
  const made = age < MINUTE ? 'just now' : `${formatDuration(age - (age % MINUTE))} ago`;
  const clusters = groupBy([...standings], ([step]) => clusterOf(step));
  const work = stepsToDo(standings);
  return page([
    paragraph(screen, `Wave ${share.wave.name} · account ${share.account} · planned ${made}`, { tone: 'strong' }),
    [...clusters].flatMap(([heading, own]) => [...paragraph(screen, heading), ...stepLines(own, screen)]),
    leftOver(share).flatMap((text) => paragraph(screen, text)),
    work.length > 0 ? methodLines(work, preview, screen) : [],
  ]);
}
