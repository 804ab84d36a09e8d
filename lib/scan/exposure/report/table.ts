import { failureLines, indent, labelled, titleOf, TONES } from '../../../cve/report/phrases';
import { groupBy } from '../../../model/collections';
import { namingOf, siteOf, type Naming } from '../../../text/accounts';
import { feedAges } from '../../../text/feeds';
import { fixIn, placeOf } from '../../../text/findings';
import { plural } from '../../../text/prose';
import { alignColumns, commandLine, page, paragraph, type Screen } from '../../../text/terminal';
import { notesByText } from '../../report/phrases';
import { headingOf } from '../../report/summary';
import { gapBlocks, noteBlock } from '../../report/table';
import { statusOf, type ExposureReport, type FlawExposure, type PoolAnswer } from '../result';
import { foldPools, gapsOf, groundsOf, nodesOf, summaryOf, type Pools } from './phrases';

/** An answer that is longer than this ends with its summary too. */
const SCREENFUL = 20;

function wordsOf(naming: Naming, pool: PoolAnswer): string[] {
  const { advice } = fixIn(naming, pool);
  return [...(pool.notes ?? []), ...(advice === undefined ? [] : [`Fix: ${advice}`])];
}

/** What the head of a block has said for all its pools. */
interface Said {
  readonly words: readonly string[];
  readonly version: boolean;
}

function ownWords(naming: Naming, pool: PoolAnswer, said: Said): string[] {
  return wordsOf(naming, pool).filter((text) => !said.words.includes(text));
}

function ownVersion({ version }: PoolAnswer, said: Said): string {
  return said.version || version === undefined ? '' : `has ${version}`;
}

/** A row for each pool, with its command below it. */
function poolRows(screen: Screen, naming: Naming, pools: readonly PoolAnswer[], said: Said): string[] {
  const rows = alignColumns(
    pools.map((pool) => [
      placeOf(pool),
      siteOf(naming, pool),
      pool.current ?? '',
      nodesOf(pool),
      ownVersion(pool, said),
    ]),
  );
  return pools.flatMap((pool, i) => {
    const { command, runIn } = fixIn(naming, pool);
    return [
      ...paragraph(screen, rows[i] ?? '', { indent, tone: 'strong' }),
      ...ownWords(naming, pool, said).flatMap((text) => paragraph(screen, text, { indent: indent + 2 })),
      ...(runIn ? paragraph(screen, runIn, { indent: indent + 2, tone: 'faint' }) : []),
      ...(command === undefined ? [] : [commandLine(screen, command, indent + 2)]),
    ];
  });
}

/** Pools of which the same is true, in a list for each region of each account, and then what that is. */
function poolLists(screen: Screen, naming: Naming, pools: readonly PoolAnswer[], said: Said): string[] {
  const alike = groupBy(pools, (pool) => JSON.stringify([ownVersion(pool, said), ownWords(naming, pool, said)]));
  return [...alike.values()].flatMap((same) => [
    ...[...groupBy(same, (pool) => siteOf(naming, pool))].flatMap(([site, some]) => {
      const parts = [some.map(placeOf).join(', '), site, ownVersion(same[0], said)];
      return paragraph(screen, parts.filter(Boolean).join(' · '), { indent, tone: 'strong' });
    }),
    ...ownWords(naming, same[0], said).flatMap((text) => paragraph(screen, text, { indent: indent + 2 })),
  ]);
}

function poolBlock(screen: Screen, naming: Naming, pools: Pools): string[] {
  const [first] = pools;
  const title = [plural(pools.length, 'node pool'), first.fixedIn && `first fixed in ${first.fixedIn}`];
  const said: Said = {
    words: wordsOf(naming, first).filter((text) => pools.every((pool) => wordsOf(naming, pool).includes(text))),
    version: pools.every(({ version }) => version === first.version),
  };
  const grounds = groundsOf(said.version ? first : { ...first, version: undefined });
  const needsRow = (pool: PoolAnswer): boolean => pool.status === 'exposed' || pool.nodes !== pool.totalNodes;
  return [
    ...paragraph(screen, title.filter(Boolean).join(' · '), labelled(first.status)),
    ...[...grounds, ...said.words].flatMap((text) => paragraph(screen, text, { indent })),
    ...poolRows(screen, naming, pools.filter(needsRow), said),
    ...poolLists(
      screen,
      naming,
      pools.filter((pool) => !needsRow(pool)),
      said,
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
    ...gapBlocks(screen, naming, gapsOf(report)),
    ...notesByText(report.notes).map((notes) => noteBlock(screen, naming, notes)),
    ages ? paragraph(screen, ages, { tone: 'faint' }) : [],
  ];
  const isLong = page(blocks).split('\n').length > SCREENFUL;
  return page([...blocks, isLong ? report.cves.flatMap((flaw) => summary(flaw, `${flaw.id} · `)) : []]);
}
