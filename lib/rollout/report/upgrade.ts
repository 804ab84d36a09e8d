/** The path of a Kubernetes upgrade, for a terminal and for a change ticket. */
import { groupBy } from '../../model/collections';
import { utcMinute } from '../../model/time';
import { gapBlocks } from '../../scan/report/table';
import { siteOf, type Naming } from '../../text/accounts';
import { markdownBlock, markdownText } from '../../text/markdown';
import { plural } from '../../text/prose';
import { fixLines, page, paragraph, type Screen } from '../../text/terminal';
import type { ClusterUpgrade, Stage, Upgrade, UpgradeStep } from '../upgrade/result';
import { document, gapSection, section, withCode } from './markdown';
import { namingIn } from './phrases';

const HOW =
  "Run each cluster's commands in its own account. They return at once, so let each step succeed before the next, and run `patchwatch drain` before you replace nodes. The versions are today's, so plan again after each minor.";

function titleOf({ action, resource, from, to, release }: UpgradeStep): string {
  const move = [from, to].filter(Boolean).join(' → ');
  if (action === 'control-plane') return `Control plane ${move}`;
  if (action === 'clear-insight') return 'Clear an upgrade insight';
  if (action === 'unblock') return `Unblock ${resource}`;
  if (action === 'check') return `Check ${resource === 'cluster' ? 'the cluster' : resource}`;
  if (action === 'stop') return `Stop: ${resource} cannot follow`;
  return `${resource} ${from === undefined ? 'to ' : ''}${from === to ? (to ?? '') : move}${release ? ` (${release})` : ''}`;
}

const stageTitle = ({ from, to }: Stage): string => (from === to ? `Catch up with ${to}` : `From ${from} to ${to}`);

function headingOf(naming: Naming, one: ClusterUpgrade): string {
  return [one.cluster, siteOf(naming, one), `on ${one.from}`, one.wave && `wave ${one.wave}`]
    .filter(Boolean)
    .join(' · ');
}

const hasMore = ({ stages, notes }: ClusterUpgrade): boolean => stages.length + notes.length > 0;

/** The clusters of which there is no more to say. */
function restOf(naming: Naming, { clusters, to }: Upgrade): string[] {
  const rest = clusters.filter((one) => !hasMore(one));
  const alike = groupBy(
    rest,
    (one) => `${one.status === 'past' ? 'Past' : 'Already on'} ${to} in ${siteOf(naming, one)}`,
  );
  return [...alike].map(([lead, same]) => `${lead}: ${same.map(({ cluster }) => cluster).join(', ')}.`);
}

function summaryOf({ clusters, unchecked, to }: Upgrade): string {
  const count = (...statuses: ClusterUpgrade['status'][]): number =>
    clusters.filter(({ status }) => statuses.includes(status)).length;
  const stopped = clusters.filter(({ stages }) =>
    stages.some(({ steps }) => steps.some(({ action }) => action === 'stop')),
  ).length;
  const counts = [
    [count('upgrade'), 'to upgrade'],
    [count('catch-up'), 'with nodes or add-ons to catch up'],
    [count('there', 'past'), `at or past ${to}`],
    [count('not-offered'), `where EKS does not offer ${to}`],
  ] as const;
  const tally = counts.flatMap(([some, words]) => (some > 0 ? `${some} ${words}` : [])).join(', ');
  return [
    clusters.length > 0
      ? `${plural(clusters.length, 'cluster')}: ${tally}.`
      : 'No cluster was found. Check the account and the regions.',
    stopped > 0 && `${plural(stopped, 'has', 'have')} a stop on the way.`,
    unchecked.length > 0 && `The plan is incomplete: ${plural(unchecked.length, 'item')} could not be checked.`,
  ]
    .filter(Boolean)
    .join(' ');
}

const howTo = ({ clusters }: Upgrade): string[] => (clusters.some(({ stages }) => stages.length > 0) ? [HOW] : []);

function stageLines(screen: Screen, stage: Stage): string[] {
  const indent = 6;
  return [
    ...paragraph(screen, stageTitle(stage), { indent: 2, tone: 'info' }),
    ...stage.steps.flatMap((step, i) => [
      ...paragraph(screen, titleOf(step), {
        indent,
        tone: step.action === 'stop' ? 'critical' : 'strong',
        label: { text: `${i + 1}.`.padStart(indent - 1), tone: 'faint' },
      }),
      ...fixLines(screen, indent, step.advice, step.command),
    ]),
  ];
}

export function renderUpgradeTable(upgrade: Upgrade, screen: Screen): string {
  const naming = namingIn(upgrade);
  return page([
    [
      ...paragraph(screen, `Upgrade to Kubernetes ${upgrade.to} · ${utcMinute(upgrade.createdAt)}`, { tone: 'strong' }),
      ...howTo(upgrade).flatMap((text) => paragraph(screen, text)),
    ],
    ...upgrade.clusters
      .filter(hasMore)
      .flatMap((one) => [
        [
          ...paragraph(screen, headingOf(naming, one), { tone: 'strong' }),
          ...one.notes.flatMap((note) => paragraph(screen, note, { indent: 2 })),
        ],
        ...one.stages.map((stage) => stageLines(screen, stage)),
      ]),
    restOf(naming, upgrade).flatMap((text) => paragraph(screen, text)),
    ...gapBlocks(screen, naming, upgrade.unchecked),
    paragraph(screen, summaryOf(upgrade), { tone: upgrade.unchecked.length > 0 ? 'warning' : 'strong' }),
  ]);
}

function stepItem(step: UpgradeStep): string {
  const block = step.command === undefined ? '' : `\n${markdownBlock(step.command, 'sh').replace(/^/gm, '  ')}`;
  return `- [ ] **${markdownText(titleOf(step))}**${step.advice === undefined ? '' : `. ${withCode(step.advice)}`}${block}`;
}

export function renderUpgradeMarkdown(upgrade: Upgrade): string {
  const naming = namingIn(upgrade);
  return document([
    `# Upgrade to Kubernetes ${upgrade.to}, ${utcMinute(upgrade.createdAt)}`,
    summaryOf(upgrade),
    ...howTo(upgrade),
    ...upgrade.clusters
      .filter(hasMore)
      .flatMap((one) => [
        `## ${markdownText(headingOf(naming, one))}`,
        ...one.notes.map(markdownText),
        ...one.stages.flatMap((stage) => section(`### ${markdownText(stageTitle(stage))}`, stage.steps.map(stepItem))),
      ]),
    ...section(
      '## Nothing to do',
      restOf(naming, upgrade).map((text) => `- ${markdownText(text)}`),
    ),
    ...gapSection(naming, upgrade.unchecked),
  ]);
}
