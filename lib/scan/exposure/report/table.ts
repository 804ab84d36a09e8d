import { failureLines, indent, labelled, titleOf, TONES } from '../../../cve/report/phrases';
import { groupBy } from '../../../model/collections';
import { namingOf, siteOf, type Naming } from '../../../text/accounts';
import { feedAges } from '../../../text/feeds';
import { fixIn, placeOf } from '../../../text/findings';
import { plural } from '../../../text/prose';
import { alignColumns, commandLine, page, paragraph, type Screen } from '../../../text/terminal';
import { notesByText } from '../../report/phrases';
import { headingOf } from '../../report/summary';
import { noteBlock, uncheckedBlock } from '../../report/table';
import { statusOf, type ExposureReport, type FlawExposure, type PoolAnswer } from '../result';
import { foldPools, gapsOf, groundsOf, nodesOf, summaryOf, type Pools } from './phrases';

/** An answer that is longer than this ends with its summary too. */
const SCREENFUL = 20;

function wordsOf(naming: Naming, pool: PoolAnswer): string[] {
  const { advice } = fixIn(naming, pool);
  return [...(pool.notes ?? []), ...(advice === undefined ? [] : [`Fix: ${advice}`])];
}

/** A row for each pool, with its command below it. */
function poolRows(screen: Screen, naming: Naming, pools: readonly PoolAnswer[], shared: readonly string[]): string[] {
  const rows = alignColumns(
    pools.map((pool) => [placeOf(pool), siteOf(naming, pool), pool.current ?? '', nodesOf(pool)]),
  );
  return pools.flatMap((pool, i) => {
    const { command, runIn } = fixIn(naming, pool);
    const own = wordsOf(naming, pool).filter((text) => !shared.includes(text));
    return [
      ...paragraph(screen, rows[i] ?? '', { indent, tone: 'strong' }),
      ...own.flatMap((text) => paragraph(screen, text, { indent: indent + 2 })),
      ...(runIn ? paragraph(screen, runIn, { indent: indent + 2, tone: 'faint' }) : []),
      ...(command === undefined ? [] : [commandLine(screen, command, indent + 2)]),
    ];
  });
}

/** A list for each region of each account, for pools of which there is no more to say. */
function poolLists(screen: Screen, naming: Naming, pools: readonly PoolAnswer[]): string[] {
  return [...groupBy(pools, (pool) => siteOf(naming, pool))].flatMap(([site, some]) =>
    paragraph(screen, `${some.map(placeOf).join(', ')} · ${site}`, { indent, tone: 'strong' }),
  );
}

function poolBlock(screen: Screen, naming: Naming, pools: Pools): string[] {
  const [first] = pools;
  const title = [plural(pools.length, 'node pool'), first.fixedIn && `first fixed in ${first.fixedIn}`];
  const shared = wordsOf(naming, first).filter((text) => pools.every((pool) => wordsOf(naming, pool).includes(text)));
  const needsRow = (pool: PoolAnswer): boolean =>
    pool.status === 'exposed' || pool.nodes !== pool.totalNodes || wordsOf(naming, pool).length > shared.length;
  return [
    ...paragraph(screen, title.filter(Boolean).join(' · '), labelled(first.status)),
    ...[...groundsOf(first), ...shared].flatMap((text) => paragraph(screen, text, { indent })),
    ...poolRows(screen, naming, pools.filter(needsRow), shared),
    ...poolLists(
      screen,
      naming,
      pools.filter((pool) => !needsRow(pool)),
    ),
  ];
}

export function renderExposureTable(report: ExposureReport, screen: Screen): string {
  const summary = (flaw: FlawExposure, lead = ''): string[] =>
    paragraph(screen, lead + summaryOf(flaw, report), { tone: TONES[statusOf(flaw, report)] });
  const naming = namingOf(report);
  const ages = feedAges(report.feeds, report.generatedAt);
  const blocks = [
    paragraph(screen, headingOf(report), { tone: 'strong' }),
    ...report.cves.flatMap((flaw) => [
      [...paragraph(screen, titleOf(flaw), { tone: 'strong' }), ...summary(flaw)],
      ...foldPools(flaw.pools).map((pools) => poolBlock(screen, naming, pools)),
    ]),
    failureLines(screen, report.feedFailures),
    ...[...groupBy(gapsOf(report), ({ reason, fix }) => [reason, fix].join()).values()].map((gaps) =>
      uncheckedBlock(screen, naming, gaps),
    ),
    ...notesByText(report.notes).map((notes) => noteBlock(screen, naming, notes)),
    ages ? paragraph(screen, ages, { tone: 'faint' }) : [],
  ];
  const isLong = page(blocks).split('\n').length > SCREENFUL;
  return page([...blocks, isLong ? report.cves.flatMap((flaw) => summary(flaw, `${flaw.id} · `)) : []]);
}
