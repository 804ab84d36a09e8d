/** The end of the terminal's report: one screen that makes sense without the rest. */
import { groupBy, uniqueBy } from '../../model/collections';
import { EVERY, locationId, splitResource, type Finding, type Unchecked } from '../../model/finding';
import type { ScanReport } from '../../model/scan';
import { namesOf, type Naming } from '../../text/accounts';
import { placeOf } from '../../text/findings';
import { plural, truncate } from '../../text/prose';
import { shellCommand } from '../../text/shell';
import { commandLine, paragraph, type Screen } from '../../text/terminal';
import { checkOf } from '../checks';
import { shareOf, type PoolCompliance } from './compliance';
import { wantsImage } from './flaws';
import { openFirst } from './phrases';
import { conclusionOf, coverageLine, nothingSeen } from './summary';
import { indent } from './table-findings';

const MOST = { worst: 5, reasons: 2 };

export interface TableOptions {
  /** Folds nothing. */
  readonly all?: boolean;
  /** The flags that the user gave to choose a fleet, so that the next command reads the same one. */
  readonly selection?: readonly string[];
}

/** One line however narrow the screen, since the report above has the whole text. */
function oneLine(screen: Screen, text: string, placement: Parameters<typeof paragraph>[2]): string[] {
  return paragraph({ ...screen, width: Infinity }, truncate(text, Math.max(20, screen.width - indent)), placement);
}

function worstLines(screen: Screen, accountOf: Naming, worst: readonly Finding[]): string[] {
  return worst.flatMap((finding) => {
    const { severity, account, region, summary } = finding;
    const title = [placeOf(finding), accountOf(account), region].filter(Boolean).join(' · ');
    const label = { text: severity.toUpperCase(), tone: severity };
    return [...oneLine(screen, title, { indent, label, tone: 'strong' }), ...oneLine(screen, summary, { indent })];
  });
}

function gapLines(screen: Screen, accountOf: Naming, { unchecked }: ScanReport): string[] {
  const breadth = ({ region, cluster, resource }: Unchecked): number =>
    [region === EVERY, cluster === undefined, resource === undefined].filter(Boolean).length;
  const widestFirst = unchecked.toSorted((a, b) => breadth(b) - breadth(a));
  const reasons = [...groupBy(widestFirst, ({ reason }) => reason).values()];
  const label = { text: 'UNCHECKED', tone: 'warning' } as const;
  const rest = reasons.slice(MOST.reasons).flat().length;
  const named = reasons.slice(0, MOST.reasons).flatMap(([first, ...others]) => {
    const place = [placeOf(first), accountOf(first.account), first.region !== EVERY && first.region];
    const more = others.length > 0 ? `, and ${plural(others.length, 'more', 'more')}` : '';
    return [
      ...oneLine(screen, place.filter(Boolean).join(' · ') + more, { indent, label, tone: 'strong' }),
      ...oneLine(screen, first.reason, { indent }),
    ];
  });
  return [
    ...named,
    ...(rest > 0 ? oneLine(screen, `${plural(rest, 'more item')}, for other reasons`, { indent, label }) : []),
  ];
}

/** A fix may have to wait for another, so what follows a scan is the command that puts them in order. */
function nextOf(
  { findings, unchecked, accounts }: ScanReport,
  worst: Finding | undefined,
  { all, selection = [] }: TableOptions,
): [string, string[]] | undefined {
  if (!worst) {
    return all === true || findings.length + unchecked.length === 0
      ? undefined
      : ['see everything that was found or not checked', ['scan', ...selection, '--all']];
  }
  const { check, cluster, region, account, resource, recommended } = worst;
  // The fleet's own choice of places gives way to the cluster's.
  const kept = selection.filter((word, i) =>
    [word, selection[i - 1]].some((flag) => flag === '--config' || flag === '--profile'),
  );
  const place = [...kept, ...(accounts ? ['--account', account] : []), '--region', region, '--cluster', cluster];
  if (checkOf(worst)?.kind === 'version' && resource === 'cluster' && recommended !== undefined)
    return [`plan the upgrade of ${cluster}`, ['plan', '--to', recommended, ...place]];
  if (wantsImage(worst) && check !== 'ami-end-of-life' && splitResource(resource).kind === 'nodegroup')
    return ['plan the patch round', ['plan', ...selection]];
  return [`see all that ${cluster} needs`, ['scan', ...place, '--all']];
}

export function summaryBlock(
  screen: Screen,
  report: ScanReport,
  pools: readonly PoolCompliance[],
  options: TableOptions,
): string[] {
  const nameOf = namesOf(report);
  const accountOf: Naming = (id) => (report.accounts && id !== EVERY ? (nameOf(id) ?? id) : undefined);
  const open = report.findings.filter(({ snoozed, severity }) => !snoozed && severity !== 'info').sort(openFirst);
  const worst = uniqueBy(open, locationId).slice(0, MOST.worst);
  const { percent, sentence } = shareOf(pools);
  const scope = report.unchecked.length > 0 ? 'In all that could be read' : 'In all';
  const share = percent === undefined ? sentence : `${scope}, ${percent}%: ${sentence}`;
  const conclusion = conclusionOf(report);
  const next = nextOf(report, worst[0], options);
  const named = [...worstLines(screen, accountOf, worst), ...gapLines(screen, accountOf, report)];
  const title = worst.length > 0 ? `Summary, with the worst ${worst.length > 1 ? worst.length : 'finding'}` : 'Summary';
  return [
    ...(named.length > 0 ? [...paragraph(screen, title, { tone: 'strong' }), ...named] : []),
    ...(nothingSeen(report) ? [] : paragraph(screen, share)),
    ...paragraph(screen, conclusion.text, { tone: conclusion.tone }),
    ...paragraph(screen, coverageLine(report)),
    ...(next
      ? [...paragraph(screen, `Next, ${next[0]}:`), commandLine(screen, shellCommand(['patchwatch', ...next[1]]), 2)]
      : []),
  ];
}
