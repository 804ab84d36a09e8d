/** The top of a scan's message: each flaw, why it is urgent, the pools that have it, and what to run. */
import {
  FLAW_CHECK,
  isOutstanding,
  type Advisories,
  type AlertFinding,
  type Exposure,
  type ScanAlert,
} from '../../../model/alert';
import { groupBy, unique } from '../../../model/collections';
import { locationId } from '../../../model/finding';
import { FLAW_FEEDS, type Flaw } from '../../../model/flaw';
import { isoDay } from '../../../model/time';
import { plural, sentenceList, someOf } from '../../../text/prose';
import { urgencyOf } from '../../alerts/exposures';
import { blockerLines, drainLines, fixLines, placeName, versionsLine } from './finding-lines';
import { cut, dotted, ICON, inlineCode, literal, prose, SECTION_LIMIT, sizeOf } from './mrkdwn';

/** Characters for the pools that are shown in full, and for the lines that name flaws and further pools. */
const BUDGET = { pools: 4000, flaws: 1500 };
const MOST_POOLS = { inAll: 8, anExposure: 5 };

/** One line for the flaws that are urgent for the same reason. The last line counts the pools. */
function headLines({ flaws, flawCount, count, noun, further }: Exposure): string[] {
  const why = (flaw: Flaw): string =>
    dotted(urgencyOf(flaw), flaw.exploitedSince && `listed by CISA on ${literal(flaw.exploitedSince, 10)}`);
  const alike = [...groupBy(flaws, why)];
  return alike.map(([reason, same], index) => {
    const ids = same.map(({ id }) => `*${literal(id, 30)}*`);
    const packages = unique(same.flatMap((flaw) => flaw.packages)).map((name) => literal(name, 40));
    const isLast = index === alike.length - 1;
    return dotted(
      `${index === 0 ? ICON.critical : 'and'} ${ids.join(', ')}`,
      reason,
      someOf(packages, 3),
      isLast && flawCount > flaws.length && `and ${plural(flawCount - flaws.length, 'more flaw')}`,
      isLast && `${plural(count, noun)} exposed`,
      isLast && further && 'new since the last alert',
    );
  });
}

function poolLines(finding: AlertFinding, notes: readonly string[], withLinks: boolean): string {
  const { region, alongside, daysBehind } = finding;
  const lag = daysBehind !== undefined && `${plural(daysBehind, 'day')} behind`;
  const place = dotted(
    `*${placeName(finding)}*`,
    literal(region),
    alongside ? `also overdue: ${literal(alongside, 80)}` : lag,
  );
  const whole = [
    place,
    versionsLine(withLinks ? finding : { ...finding, links: [] }),
    ...notes.slice(0, 6).map((note) => prose(note, 300)),
    ...blockerLines({ findings: [finding], count: 1 }),
    ...drainLines(finding),
    ...fixLines(finding, false),
  ]
    .filter(Boolean)
    .join('\n');
  return whole.length <= SECTION_LIMIT ? whole : `${place}\nThe fix is too long to show: run \`patchwatch scan\`.`;
}

function restLine({ flaws, count }: Exposure, rest: readonly AlertFinding[], inFull: number, isNew: boolean): string {
  const names = rest.map((finding) => placeName(finding));
  const places = names.length > 0 ? someOf(names, 4, count - inFull) : plural(count - inFull, 'pool');
  const lookUp = isNew
    ? `. For each pool's command, run ${inlineCode(`patchwatch cve ${flaws[0].id}`)}`
    : ' (as above)';
  return cut(`${inFull > 0 ? 'Also exposed' : 'On'}: ${places}${lookUp}`, 700);
}

export interface FlawSections {
  /** The paragraphs of each exposure. */
  readonly sections: readonly (readonly string[])[];
  /** The findings whose fix is shown, each of them once. */
  readonly inFull: readonly AlertFinding[];
}

export function flawSections({ exposures = [], flawCount = 0, items }: ScanAlert): FlawSections {
  const listed = items.flatMap(({ findings }) => findings);
  const byId = new Map(listed.map((finding) => [finding.id, finding]));
  const lags = new Map(listed.filter(({ covered }) => covered).map((lag) => [locationId(lag), lag]));
  const notesOf = (finding: AlertFinding): string[] =>
    unique([...(finding.notes ?? []), ...(lags.get(locationId(finding))?.notes ?? [])]);

  const sections: string[][] = [];
  const inFull: AlertFinding[] = [];
  const left = { ...BUDGET, unnamed: flawCount };
  for (const exposure of exposures) {
    const pools = exposure.findings.flatMap((id) => byId.get(id) ?? []);
    const fresh = pools.filter((pool) => !inFull.includes(pool));
    const candidates = fresh.slice(0, Math.min(MOST_POOLS.anExposure, MOST_POOLS.inAll - inFull.length));
    const [first = [], ...others] = candidates.map(notesOf);
    const isCommon = (note: string): boolean => others.length > 0 && others.every((notes) => notes.includes(note));
    const common = first.filter(isCommon).slice(0, 3);
    const head = headLines(exposure).join('\n');
    if (sections.length > 0 && head.length > left.flaws) break;

    const details: string[] = [];
    for (const pool of candidates) {
      const text = poolLines(
        pool,
        notesOf(pool).filter((note) => !common.includes(note)),
        details.length === 0,
      );
      if (text.length > left.pools) break;
      left.pools -= text.length;
      details.push(text);
    }
    const shown = candidates.slice(0, details.length);
    inFull.push(...shown);
    const rest = pools.filter((pool) => !shown.includes(pool));
    const isNew = pools.filter((pool) => inFull.includes(pool)).length < exposure.count;
    const tail = [
      ...(exposure.count > shown.length ? [restLine(exposure, rest, shown.length, isNew)] : []),
      ...(shown.length > 0 ? common.map((note) => prose(note, 300)) : []),
    ];
    left.flaws -= sizeOf([head, ...tail]);
    left.unnamed -= exposure.flawCount;
    // A blank line sets one pool apart from the next.
    const spaced = details.map((text) => (exposure.count > 1 ? `\n${text}` : text));
    sections.push([head, ...spaced, ...tail]);
  }
  if (left.unnamed > 0)
    sections.push([`…and ${plural(left.unnamed, 'more flaw')}. See them with \`patchwatch scan\`.`]);
  return { sections, inFull };
}

/** Whether the exposures stand for such findings, so that no item and no count need tell of them. */
export function isExposure({ check, change }: Pick<AlertFinding, 'check' | 'change'>): boolean {
  return check === FLAW_CHECK && isOutstanding(change);
}

function staleLine(stale: NonNullable<Advisories['stale']>): string {
  const alike = groupBy(stale, ({ since, failure }) => `since ${isoDay(since)} (${literal(failure, 80)})`);
  const outages = [...alike].map(([since, same]) => {
    const names = same.map(({ feed }) => FLAW_FEEDS[feed]);
    return `${sentenceList(names, Infinity)} could not be read ${since}`;
  });
  return cut(`❔ *Flaws are not checked in full:* ${outages.join('; ')}.`, 800);
}

function unfixedLine({ cves, count }: NonNullable<Advisories['unfixed']>): string {
  const ids = cves.map((id) => literal(id, 30));
  const command = inlineCode(`patchwatch cve ${cves.slice(0, 3).join(' ')}`);
  return `⏳ *No fixed image yet* for ${someOf(ids, 3, count)}. To see which pools are exposed, run ${command}`;
}

function unknownLine({ texts, count }: NonNullable<Advisories['unknown']>): string {
  const rest = count > texts.length ? ' `patchwatch scan` names the others.' : '';
  return literal(texts.join(' '), 500) + rest;
}

export function advisoryLines({ off, stale, unfixed, unknown }: Advisories): string[] {
  return [
    unfixed && unfixedLine(unfixed),
    stale && staleLine(stale),
    unknown && unknownLine(unknown),
    off && 'Flaws are not checked, because the feeds are switched off.',
  ].filter((line) => typeof line === 'string');
}
