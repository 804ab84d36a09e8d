/** The flaws that cannot wait, in each part of each pool. */
import { contentsOf, doubtAbout, unmetIn, verdictOn } from '../../cve/verdict';
import { groupBy, memo, remembered, unique } from '../../model/collections';
import type { Flaw, Urgency } from '../../model/flaw';
import { lineId } from '../../model/fleet';
import type { Pool } from '../pools';
import type { CoveredImage } from './covered';
import { imageExposure, type Flaws, type ImageExposure } from './exposure';

export interface UrgentFlaw extends ImageExposure {
  readonly flaw: Flaw;
}

export interface Urgent {
  /** Most urgent first. A watched flaw is here whatever its status, and any other only if the image has it. */
  readonly flaws: readonly UrgentFlaw[];
  /** The image may have an urgent flaw that an update fixes, beyond these. */
  readonly inDoubt: boolean;
}

const RANKS: readonly Urgency[] = ['exploited', 'watched', 'critical'];
const rankOf = ({ reasons }: Flaw): number => RANKS.findIndex((reason) => reasons.includes(reason));

/** Exploited, then watched, then Critical, and the newest of each first. */
export function mostUrgentFirst(a: Flaw, b: Flaw): number {
  return (
    rankOf(a) - rankOf(b) ||
    (b.exploitedSince ?? '').localeCompare(a.exploitedSince ?? '') ||
    b.id.localeCompare(a.id, 'en', { numeric: true })
  );
}

/** One for each id, with all that any image shows of it. */
export function mergeFlaws(flaws: Iterable<Flaw>): Flaw[] {
  const merged = [...groupBy(unique(flaws), ({ id }) => id).values()].map((same): Flaw => {
    const { reasons } = same.reduce((most, next) => (next.reasons.length > most.reasons.length ? next : most));
    return { ...same[0], reasons, packages: unique(same.flatMap(({ packages }) => packages)).sort() };
  });
  return merged.sort(mostUrgentFirst);
}

function judge(image: CoveredImage, flaws: Flaws): Urgent {
  const { data, watch } = flaws;
  const { line, label } = image;
  const watched = watch.map(({ id }) => id);
  const catalog = data.exploited.value ?? {};
  const present = unmetIn(data, line, label).flatMap(({ severity, cves }) =>
    severity === 'critical' ? cves : cves.filter((id) => id in catalog),
  );
  const urgent = unique([...present, ...watched]).map((id): UrgentFlaw => {
    const since = catalog[id];
    const { status, severity, package: name } = verdictOn(data, line, label, id);
    const reasons = [
      since !== undefined && 'exploited',
      status === 'exposed' && severity === 'critical' && 'critical',
      watched.includes(id) && 'watched',
    ].filter((reason) => reason !== false) as Urgency[];
    const flaw = { id, reasons, exploitedSince: since === '' ? undefined : since, packages: name ? [name] : [] };
    return { ...imageExposure(image, id, flaws), flaw };
  });
  const isBlind = (doubtAbout(data, line) ?? data.exploited.doubt) !== undefined || !contentsOf(data, line, label).ok;
  return {
    flaws: urgent.sort((a, b) => mostUrgentFirst(a.flaw, b.flaw)),
    inDoubt: isBlind || urgent.some(({ unsure }) => unsure),
  };
}

const known = memo<Flaws, Map<string, Urgent>>(() => new Map());

export function urgentIn({ location }: Pool, image: CoveredImage, flaws: Flaws): Urgent {
  return remembered(known(flaws), `${location.region}/${lineId(image.line)}/${image.label}`, () => judge(image, flaws));
}

export function isFixable({ moveTo }: ImageExposure): boolean {
  return moveTo !== undefined;
}
