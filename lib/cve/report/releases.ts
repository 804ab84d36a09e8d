/** The formats of `patchwatch cve --releases`. */
import { groupBy, unique } from '../../model/collections';
import { csvText, type CsvValue } from '../../text/csv';
import { feedAges } from '../../text/feeds';
import { renderJson } from '../../text/json';
import { markdownCodeCell, markdownTable, markdownText } from '../../text/markdown';
import { plural, sentenceOf } from '../../text/prose';
import { alignColumns, page, paragraph, type Screen } from '../../text/terminal';
import { osOf } from '../data';
import { isAnswered, type FlawReleases, type LineAnswer, type ReleasesReport } from '../first-fixes';
import { evidenceOf, failureLines, indent, labelled, MARKS, silenceOn, titleOf } from './phrases';

type Lines = readonly [LineAnswer, ...LineAnswer[]];

const NOT_COVERED = 'Amazon Linux 2, Windows and Ubuntu are not covered.';

/** In the order in which they are shown. */
const OUTCOMES = {
  fixed: { label: 'FIXED', words: 'First fixed release', tally: 'fixed' },
  waiting: { label: 'EXPOSED', words: 'No fixed image yet', tally: 'with no fixed image yet' },
  always: { label: 'FIXED', words: 'Every release has the fix', tally: 'fixed' },
  ended: { label: 'EXPOSED', words: 'Exposed in its last release, and no longer built', tally: 'no longer built' },
  unknown: { label: 'UNKNOWN', words: 'Unknown', tally: 'unknown' },
} as const;

function outcomeOf({ status, alwaysFixed, ended }: LineAnswer): keyof typeof OUTCOMES {
  if (status === 'fixed') return alwaysFixed ? 'always' : 'fixed';
  return status === 'unknown' ? status : ended ? 'ended' : 'waiting';
}

function firstFixedOf(line: LineAnswer): string {
  return outcomeOf(line) === 'fixed' ? (line.fixedIn ?? '') : '';
}

function detailsOf(line: LineAnswer): string[] {
  return [line.reason && sentenceOf(line.reason), evidenceOf(line), ...(line.notes ?? [])].filter(
    (text) => text !== undefined,
  );
}

/** Lines that have the same answer, for the same reason. */
function blocksOf(releases: readonly LineAnswer[]): Lines[] {
  const rank = (line: LineAnswer): number => Object.keys(OUTCOMES).indexOf(outcomeOf(line));
  const sorted = releases.toSorted((a, b) => rank(a) - rank(b));
  return [...groupBy(sorted, (line) => JSON.stringify([osOf(line), outcomeOf(line), detailsOf(line)])).values()];
}

/** `1.33, 1.31 and 1.30`, with a run of three or more as `1.30 to 1.33`. */
function versionsOf(versions: readonly string[]): string {
  const runs = groupBy(versions.toReversed().entries(), ([i, version]) => Number(version.split('.')[1]) - i);
  const spans = [...runs.values()].map((run) => run.map(([, version]) => version));
  return spans.map((run) => (run.length > 2 ? [run[0], run.at(-1)].join(' to ') : run.join(', '))).join(', ');
}

/** A block's rows, as its Kubernetes versions, first fixed release and AMI types. Equal ones are folded. */
function rowsOf(block: Lines, all: readonly LineAnswer[]): [versions: string, fixedIn: string, types: string][] {
  const family = osOf(block[0]) === 'al2023' ? 'AL2023' : 'Bottlerocket';
  const rows = [...groupBy(block, (line) => `${line.kubernetesVersion} ${firstFixedOf(line)}`).values()].map((same) => {
    const [first] = same;
    const siblings = all.filter(
      (line) => osOf(line) === osOf(first) && line.kubernetesVersion === first.kubernetesVersion,
    );
    const isAll = same.length > 1 && same.length === siblings.length;
    const types = isAll ? `every ${family} type` : same.map(({ amiType }) => amiType).join(', ');
    return { version: first.kubernetesVersion, fixedIn: firstFixedOf(first), types };
  });
  return [...groupBy(rows, ({ fixedIn, types }) => `${fixedIn} ${types}`).values()].map((same) => [
    versionsOf(same.map(({ version }) => version)),
    same[0].fixedIn,
    same[0].types,
  ]);
}

function summaryOf(flaw: FlawReleases, feeds: ReleasesReport['feeds']): string {
  const { releases } = flaw;
  const silence = silenceOn(flaw, feeds);
  if (silence !== undefined) return silence;
  if (releases.length === 0) return 'No image could be read.';
  const counts = groupBy(releases, (line) => OUTCOMES[outcomeOf(line)].tally);
  const parts = unique(Object.values(OUTCOMES).map(({ tally }) => tally)).flatMap((tally) =>
    counts.has(tally) ? `${counts.get(tally)?.length ?? 0} ${tally}` : [],
  );
  return `Of ${plural(releases.length, 'pair')} of AMI type and Kubernetes version: ${parts.join(', ')}.`;
}

/** Every line of a flaw that no advisory names says the same as its summary. */
function shownOf({ advisories, releases }: FlawReleases): Lines[] {
  return advisories.length === 0 ? [] : blocksOf(releases);
}

function renderTable(report: ReleasesReport, screen: Screen): string {
  const flaws = report.cves.flatMap((flaw) => [
    [...paragraph(screen, titleOf(flaw), { tone: 'strong' }), ...paragraph(screen, summaryOf(flaw, report.feeds))],
    ...shownOf(flaw).map((block) => {
      const { label, words } = OUTCOMES[outcomeOf(block[0])];
      const rows = rowsOf(block, flaw.releases).map(([versions, ...rest]) => [`Kubernetes ${versions}`, ...rest]);
      const [title = '', ...details] = [...(block[0].status === 'unknown' ? [] : [words]), ...detailsOf(block[0])];
      return [
        ...paragraph(screen, title, labelled(block[0].status, label)),
        ...details.flatMap((text) => paragraph(screen, text, { indent })),
        ...alignColumns(rows).flatMap((row) => paragraph(screen, row, { indent: indent + 2 })),
      ];
    }),
    flaw.notes.flatMap((note) => paragraph(screen, note, { indent, label: { text: 'NOTE', tone: 'faint' } })),
  ]);
  const asides = [NOT_COVERED, feedAges(report.feeds, report.generatedAt) ?? []].flat();
  return page([
    ...flaws,
    failureLines(screen, report.feedFailures),
    [
      ...asides.flatMap((aside) => paragraph(screen, aside, { tone: 'faint' })),
      ...(isAnswered(report) ? [] : paragraph(screen, 'The answer is incomplete.', { tone: 'warning' })),
    ],
  ]);
}

function renderMarkdown(report: ReleasesReport): string {
  const flaws = report.cves.flatMap((flaw) => {
    const rows = shownOf(flaw).flatMap((block) =>
      rowsOf(block, flaw.releases).map(([versions, fixedIn, types]) => [
        ...[versions, types].map(markdownText),
        `${MARKS[block[0].status]} ${fixedIn ? markdownCodeCell(fixedIn) : OUTCOMES[outcomeOf(block[0])].words}`,
        detailsOf(block[0]).map(markdownText).join('<br>'),
      ]),
    );
    return [
      `## ${markdownText(titleOf(flaw))}`,
      markdownText(summaryOf(flaw, report.feeds)),
      rows.length > 0 ? markdownTable(['Kubernetes', 'AMI types', 'First fixed release', 'Why'], rows) : '',
      ...flaw.notes.map(markdownText),
    ];
  });
  const blocks = [
    '# First fixed releases',
    ...report.feedFailures.map((failure) => `**Incomplete:** ${markdownText(failure)}.`),
    ...flaws,
    markdownText([NOT_COVERED, feedAges(report.feeds, report.generatedAt)].join(' ')),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** A promise: new columns go at the end. */
const COLUMNS = [
  ...['cve', 'status', 'amiType', 'kubernetesVersion', 'fixedIn', 'alwaysFixed', 'ended', 'package', 'fixedVersion'],
  ...['advisory', 'severity', 'reason', 'notes', 'knownExploited', 'generatedAt', 'flawData'],
];

type Row = Readonly<Record<string, CsvValue>>;

function renderCsv({ cves, feedFailures, feeds, generatedAt }: ReleasesReport): string {
  const rows = cves.flatMap((flaw): Row[] => {
    const shared = { cve: flaw.id, knownExploited: flaw.knownExploited };
    if (flaw.releases.length === 0) return [{ ...shared, status: 'unknown', reason: summaryOf(flaw, feeds) }];
    return flaw.releases.map((line) => ({
      ...shared,
      ...line,
      notes: [...(line.notes ?? []), ...flaw.notes].join(' '),
    }));
  });
  rows.push(...feedFailures.map((reason) => ({ status: 'unchecked', reason })));
  const always: Row = { generatedAt, flawData: feedAges(feeds, generatedAt) };
  return csvText([COLUMNS, ...rows.map((row) => COLUMNS.map((column) => row[column] ?? always[column]))]);
}

export const RELEASES_FORMATS = {
  table: renderTable,
  json: renderJson,
  csv: renderCsv,
  markdown: renderMarkdown,
} satisfies Record<string, (report: ReleasesReport, screen: Screen) => string>;
