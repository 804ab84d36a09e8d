import { MARKS, titleOf } from '../../../cve/report/phrases';
import { groupBy, uniqueBy } from '../../../model/collections';
import { locationId } from '../../../model/finding';
import { namingOf, siteOf, type Naming } from '../../../text/accounts';
import { feedAges } from '../../../text/feeds';
import { fixIn, placeOf } from '../../../text/findings';
import { markdownBlock, markdownCodeCell, markdownText } from '../../../text/markdown';
import { plural } from '../../../text/prose';
import { lines, noteRow, section, table } from '../../report/markdown';
import { notesByText } from '../../report/phrases';
import { headingOf } from '../../report/summary';
import type { ExposureReport, PoolAnswer } from '../result';
import { foldPools, gapsOf, groundsOf, nodesOf, summaryOf, type Pools } from './phrases';

function detailsOf(naming: Naming, pool: PoolAnswer): string {
  const { advice } = fixIn(naming, pool, 'run its command below.');
  return lines([
    ...[...groundsOf(pool), ...(pool.notes ?? [])].map(markdownText),
    advice && `**Fix:** ${markdownText(advice)}`,
  ]);
}

function poolRow(naming: Naming, pools: Pools): string[] {
  const [first] = pools;
  const places = pools.map((pool) => {
    const facts = [siteOf(naming, pool), pool.current, nodesOf(pool)].filter(Boolean).join(' · ');
    return `${markdownCodeCell(placeOf(pool))} ${markdownText(facts)}`;
  });
  return [
    `${MARKS[first.status]} ${first.status}`,
    lines(places),
    markdownCodeCell(first.fixedIn ?? ''),
    detailsOf(naming, first),
  ];
}

/** A block each, and only once if one update fixes several flaws. */
function commandBlocks(naming: Naming, { cves }: ExposureReport): string[] {
  const pools = uniqueBy(
    cves.flatMap((flaw) => flaw.pools),
    (pool) => `${locationId(pool)} ${pool.fix ?? ''}`,
  );
  const blocks = pools.flatMap((pool) => {
    const { advice = '', command, runIn = '' } = fixIn(naming, pool);
    const title = `**${markdownText(`${placeOf(pool)} · ${pool.region}`)}**`;
    return command === undefined
      ? []
      : [[lines([title, markdownText(advice), markdownText(runIn)]), markdownBlock(command, 'sh')]];
  });
  return blocks.length > 0
    ? [`<details><summary>${plural(blocks.length, 'command')}</summary>`, ...blocks.flat(), '</details>']
    : [];
}

/** The summaries and what was not checked come first, so that they survive a comment's length limit. */
export function renderExposureMarkdown(report: ExposureReport): string {
  const naming = namingOf(report);
  const gaps = [
    ...report.feedFailures.map((failure) => ['feeds', markdownText(failure)]),
    ...gapsOf(report).map((gap) => [
      `${markdownCodeCell(placeOf(gap))} ${markdownText(siteOf(naming, gap))}`,
      lines([markdownText(gap.reason), gap.fix && `**Fix:** ${markdownText(gap.fix)}`]),
    ]),
  ];
  const flaws = report.cves.flatMap((flaw) => {
    const rows = foldPools(flaw.pools)
      .flatMap((pools) => [...groupBy(pools, (pool) => detailsOf(naming, pool)).values()])
      .map((pools) => poolRow(naming, pools));
    return section(markdownText(titleOf(flaw)), table(['Status', 'Node pools', 'First fixed release', 'Why'], rows));
  });
  const blocks = [
    '# Exposure of EKS nodes',
    markdownText(headingOf(report)),
    ...report.cves.map((flaw) => `**${flaw.id}** · ${markdownText(summaryOf(flaw, report))}`),
    markdownText(feedAges(report.feeds, report.generatedAt) ?? ''),
    ...section('Not checked', table(['What', 'Why'], gaps)),
    ...flaws,
    ...section(
      'Notes',
      table(
        ['Where', 'Note'],
        notesByText(report.notes).map((notes) => noteRow(naming, notes)),
      ),
    ),
    ...commandBlocks(naming, report),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
