import { failureLines, indent, labelled, titleOf, TONES } from '../../../cve/report/phrases';
import { groupBy } from '../../../model/collections';
import { feedAges } from '../../../text/feeds';
import { partsOfFix, placeOf } from '../../../text/findings';
import { plural } from '../../../text/prose';
import { alignColumns, commandLine, page, paragraph, type Screen } from '../../../text/terminal';
import { notesByText } from '../../report/phrases';
import { headingOf } from '../../report/summary';
import { noteBlock, uncheckedBlock } from '../../report/table';
import { statusOf, type ExposureReport, type FlawExposure, type PoolAnswer } from '../result';
import { foldPools, gapsOf, groundsOf, nodesOf, summaryOf, type Pools } from './phrases';

/** An answer that is longer than this ends with its summary too. */
const SCREENFUL = 20;

function wordsOf(pool: PoolAnswer): string[] {
  const { advice } = partsOfFix(pool);
  return [...(pool.notes ?? []), ...(advice === undefined ? [] : [`Fix: ${advice}`])];
}

/** A row for each pool, with its command below it. */
function poolRows(screen: Screen, pools: readonly PoolAnswer[], shared: readonly string[]): string[] {
  const rows = alignColumns(pools.map((pool) => [placeOf(pool), pool.region, pool.current ?? '', nodesOf(pool)]));
  return pools.flatMap((pool, i) => {
    const { command } = partsOfFix(pool);
    const own = wordsOf(pool).filter((text) => !shared.includes(text));
    return [
      ...paragraph(screen, rows[i] ?? '', { indent, tone: 'strong' }),
      ...own.flatMap((text) => paragraph(screen, text, { indent: indent + 2 })),
      ...(command === undefined ? [] : [commandLine(screen, command, indent + 2)]),
    ];
  });
}

/** A list for each region, for pools of which there is no more to say. */
function poolLists(screen: Screen, pools: readonly PoolAnswer[]): string[] {
  return [...groupBy(pools, ({ region }) => region)].flatMap(([region, some]) =>
    paragraph(screen, `${some.map(placeOf).join(', ')} · ${region}`, { indent, tone: 'strong' }),
  );
}

function poolBlock(screen: Screen, pools: Pools): string[] {
  const [first] = pools;
  const title = [plural(pools.length, 'node pool'), first.fixedIn && `first fixed in ${first.fixedIn}`];
  const shared = wordsOf(first).filter((text) => pools.every((pool) => wordsOf(pool).includes(text)));
  const needsRow = (pool: PoolAnswer): boolean =>
    pool.status === 'exposed' || pool.nodes !== pool.totalNodes || wordsOf(pool).length > shared.length;
  return [
    ...paragraph(screen, title.filter(Boolean).join(' · '), labelled(first.status)),
    ...[...groundsOf(first), ...shared].flatMap((text) => paragraph(screen, text, { indent })),
    ...poolRows(screen, pools.filter(needsRow), shared),
    ...poolLists(
      screen,
      pools.filter((pool) => !needsRow(pool)),
    ),
  ];
}

export function renderExposureTable(report: ExposureReport, screen: Screen): string {
  const summary = (flaw: FlawExposure, lead = ''): string[] =>
    paragraph(screen, lead + summaryOf(flaw, report), { tone: TONES[statusOf(flaw, report)] });
  const ages = feedAges(report.feeds, report.generatedAt);
  const blocks = [
    paragraph(screen, headingOf(report), { tone: 'strong' }),
    ...report.cves.flatMap((flaw) => [
      [...paragraph(screen, titleOf(flaw), { tone: 'strong' }), ...summary(flaw)],
      ...foldPools(flaw.pools).map((pools) => poolBlock(screen, pools)),
    ]),
    failureLines(screen, report.feedFailures),
    ...[...groupBy(gapsOf(report), ({ reason }) => reason).values()].map((gaps) => uncheckedBlock(screen, gaps)),
    ...notesByText(report.notes).map((notes) => noteBlock(screen, notes)),
    ages ? paragraph(screen, ages, { tone: 'faint' }) : [],
  ];
  const isLong = page(blocks).split('\n').length > SCREENFUL;
  return page([...blocks, isLong ? report.cves.flatMap((flaw) => summary(flaw, `${flaw.id} · `)) : []]);
}
