import type { Cluster, Insight } from '../../model/fleet';
import { plural, someOf, truncate } from '../../text/prose';
import { clustersOf, type ClusterSubject } from '../clusters';
import { STEP } from '../fixes/steps';
import { judgeEach, type Check, type CheckContext, type Judgement } from './check';
import { upgradeDue } from './version-support';

function noteOf({ name, status, reason, resources = [] }: Insight): string {
  const where = resources.length > 0 ? ` (${someOf(resources, 3)})` : '';
  return `${name} is ${status}${reason ? `: ${truncate(reason, 300)}` : ''}${where}`;
}

/** EKS's own answer where it could not tell, which no user can mend. */
export function unknownInsights({ insights }: Cluster): string[] {
  return (insights?.items ?? []).flatMap(({ name, status }) => (status === 'UNKNOWN' ? name : [])).sort();
}

function judge(subject: ClusterSubject, context: CheckContext): Judgement {
  const { items = [], failure } = subject.cluster.insights ?? {};
  const having = (wanted: string): Insight[] =>
    items.filter(({ status }) => status === wanted).sort((a, b) => a.name.localeCompare(b.name));
  const errors = having('ERROR');
  const flagged = [...errors, ...having('WARNING')];
  const strange = items.find((item) => !flagged.includes(item) && item.status !== 'UNKNOWN');
  const doubt = failure?.reason ?? (strange && `unknown insight status ${strange.status}: upgrade patchwatch`);
  const [worst] = flagged;
  if (!worst) return { unchecked: doubt };
  const names = someOf(
    flagged.map(({ name }) => name),
    3,
  );
  return {
    // Nothing that is still unknown could make an error worse.
    unchecked: errors.length > 0 ? undefined : doubt,
    finding: {
      severity: errors.length > 0 ? 'warning' : 'info',
      summary: `${plural(flagged.length, 'upgrade insight')} not passing: ${names}`,
      fix: { action: 'follow-insight', recommendation: worst.recommendation },
      cause: upgradeDue(subject, context)?.cause,
      insights: errors.length > 0 ? errors.map(({ name }) => name) : undefined,
      notes: flagged.map(noteOf),
    },
  };
}

export const insight: Check = {
  id: 'insight',
  kind: 'insight',
  needs: ['insights'],
  step: STEP.prepare,
  docs: {
    finds: 'An EKS upgrade insight that is not passing',
    severity: '`info` for `WARNING`; `warning` for `ERROR`',
    details: `All of a cluster's upgrade insights make one finding, and its fix is AWS's recommendation for the worst of them. If
\`version-support\` also reports the cluster, the two are shown as one item. An insight whose status is \`UNKNOWN\` gets a
[note](#notes). EKS refreshes insights once a day, and remembers a call to a deprecated API for 30 days, so a finding
can outlast its fix.`,
  },
  run: (fleet, context) => judgeEach(insight, clustersOf(fleet), context, (subject) => judge(subject, context)),
};
