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
import { blockerLines, drainLines, fixLines, placeName, versionsLine, wholeOr } from './finding-lines';
import { dotted, ICON, joined, line, lines, literal, prose, strong, type Line, type Paragraph } from './lines';
import { cut, lengthOf, scaled, sizeOf, within } from './medium';
import { repeatsAmong } from './repeats';
import { fleetCommand, inAccount, placeList, type View } from './view';

/** Room for the pools that are shown in full, for the lines that name flaws and further pools, and for single lines. */
const BUDGET = { pools: 4000, flaws: 1500, rest: 700, stale: 800 };
const MOST_POOLS = { changes: { inAll: 8, anExposure: 5 }, digest: { inAll: 3, anExposure: 3 } };

/** One line for the flaws that are urgent for the same reason. The last line counts the pools. */
function headLines({ flaws, flawCount, count, noun, further }: Exposure): Paragraph {
  const why = (flaw: Flaw): string =>
    urgencyOf(flaw) + (flaw.exploitedSince ? ` · listed by CISA on ${literal(flaw.exploitedSince, 10)}` : '');
  const alike = [...groupBy(flaws, why)];
  return alike.map(([reason, same], index) => {
    const ids = same.map(({ id }) => strong(literal(id, 30)));
    const packages = unique(same.flatMap((flaw) => flaw.packages)).map((name) => literal(name, 40));
    const isLast = index === alike.length - 1;
    return dotted(
      line`${index === 0 ? ICON.critical : 'and'} ${joined(', ', ids)}`,
      reason,
      someOf(packages, 3),
      isLast && flawCount > flaws.length && `and ${plural(flawCount - flaws.length, 'more flaw')}`,
      isLast && `${plural(count, noun)} exposed`,
      isLast && further && 'new since the last alert',
    );
  });
}

function poolLines(view: View, finding: AlertFinding, withLinks: boolean): Paragraph {
  const { account, region, alongside, daysBehind, notes = [] } = finding;
  const lag = daysBehind !== undefined && `${plural(daysBehind, 'day')} behind`;
  const place = dotted(
    line`${strong(placeName(finding))}${inAccount(view, account)}`,
    literal(region),
    alongside ? `also overdue: ${literal(alongside, 80)}` : lag,
  );
  const whole = lines(
    place,
    versionsLine(withLinks ? finding : { ...finding, links: [] }),
    ...notes.slice(0, 6).map((note) => prose(note, 300)),
    ...blockerLines(view, { findings: [finding], count: 1 }),
    ...drainLines(view, finding),
    ...fixLines(view, finding, false),
  );
  return wholeOr(view, whole, place, finding);
}

function restLine(view: View, exposure: Exposure, rest: readonly AlertFinding[], inFull: number, isNew: boolean): Line {
  const count = exposure.count - inFull;
  const named = rest.map((finding) => ({ account: finding.account, name: placeName(finding) }));
  const places = named.length > 0 ? placeList(view, named, 4, count) : plural(count, 'pool');
  const lookUp = isNew
    ? line`. For each pool's command, run ${fleetCommand(view, `cve ${exposure.flaws[0].id}`)}`
    : ' (as above)';
  return cut(view, line`${inFull > 0 ? 'Also exposed' : 'On'}: ${places}${lookUp}`, scaled(view, BUDGET).rest);
}

export interface FlawSections {
  /** The paragraphs of each exposure. */
  readonly sections: readonly (readonly Paragraph[])[];
  /** The findings whose fix is shown, each of them once. */
  readonly inFull: readonly AlertFinding[];
}

export function flawSections(view: View, { exposures = [], flawCount = 0, items, kind }: ScanAlert): FlawSections {
  const most = MOST_POOLS[kind];
  const listed = items.flatMap(({ findings }) => findings);
  const byId = new Map(listed.map((finding) => [finding.id, finding]));
  const lags = new Map(listed.filter(({ covered }) => covered).map((lag) => [locationId(lag), lag]));
  const notesOf = (finding: AlertFinding): string[] =>
    unique([...(finding.notes ?? []), ...(lags.get(locationId(finding))?.notes ?? [])]);

  const sections: Paragraph[][] = [];
  const inFull: AlertFinding[] = [];
  const left = { ...scaled(view, BUDGET), unnamed: flawCount };
  for (const exposure of exposures) {
    const pools = exposure.findings.flatMap((id) => byId.get(id) ?? []);
    const fresh = pools.filter((pool) => !inFull.includes(pool));
    const candidates = fresh.slice(0, Math.min(most.anExposure, most.inAll - inFull.length));
    const head = headLines(exposure);
    if (sections.length > 0 && lengthOf(view, head) > left.flaws) break;

    const noted = candidates.map((pool) => ({ ...pool, notes: notesOf(pool) }));
    const fitting = within(view, left.pools, noted, (pool, i) => poolLines(view, pool, i === 0));
    const repeats = repeatsAmong(view, noted.slice(0, fitting.length));
    const details = noted.slice(0, fitting.length).map((pool, i) => poolLines(view, repeats.strip(pool), i === 0));
    left.pools -= sizeOf(view, [...details.flat(), ...repeats.lines]);
    const shown = candidates.slice(0, details.length);
    inFull.push(...shown);
    const rest = pools.filter((pool) => !shown.includes(pool));
    const isNew = pools.filter((pool) => inFull.includes(pool)).length < exposure.count;
    const tail = lines(exposure.count > shown.length && restLine(view, exposure, rest, shown.length, isNew));
    left.flaws -= sizeOf(view, [...head, ...tail]);
    left.unnamed -= exposure.flawCount;
    // A blank line sets one pool apart from the next.
    const spaced = details.map((paragraph) => (exposure.count > 1 ? [[], ...paragraph] : paragraph));
    const after = [...repeats.lines, ...tail].map((one, i) => (i === 0 && details.length > 1 ? [[], one] : [one]));
    sections.push([head, ...spaced, ...after]);
  }
  if (left.unnamed > 0) {
    sections.push([[line`…and ${plural(left.unnamed, 'more flaw')}. See them with ${fleetCommand(view, 'scan')}.`]]);
  }
  return { sections, inFull };
}

/** Whether the exposures stand for such findings, so that no item and no count need tell of them. */
export function isExposure({ check, change }: Pick<AlertFinding, 'check' | 'change'>): boolean {
  return check === FLAW_CHECK && isOutstanding(change);
}

function staleLine(view: View, stale: NonNullable<Advisories['stale']>): Line {
  const alike = groupBy(stale, ({ since, failure }) => `since ${isoDay(since)} (${literal(failure, 80)})`);
  const outages = [...alike].map(([since, same]) => {
    const names = same.map(({ feed }) => FLAW_FEEDS[feed]);
    return `${sentenceList(names, Infinity)} could not be read ${since}`;
  });
  const whole = line`❔ ${strong('Flaws are not checked in full:')} ${outages.join('; ')}.`;
  return cut(view, whole, scaled(view, BUDGET).stale);
}

function unfixedLine(view: View, { cves, count }: NonNullable<Advisories['unfixed']>): Line {
  const ids = cves.map((id) => literal(id, 30));
  const command = fleetCommand(view, `cve ${cves.slice(0, 3).join(' ')}`);
  return line`⏳ ${strong('No fixed image yet')} for ${someOf(ids, 3, count)}. To see which pools are exposed, run ${command}`;
}

function unknownLine(view: View, { texts, count }: NonNullable<Advisories['unknown']>): Line {
  const rest = count > texts.length && line` For the others, run ${fleetCommand(view, 'scan')}.`;
  return line`${literal(texts.join(' '), 500)}${rest}`;
}

export function advisoryLines(view: View, { off, stale, unfixed, unknown }: Advisories): Line[] {
  return lines(
    unfixed && unfixedLine(view, unfixed),
    stale && staleLine(view, stale),
    unknown && unknownLine(view, unknown),
    off && 'Flaws are not checked, because the feeds are switched off.',
  );
}
