/** Which release has which flaw. */
import { groupBy, memo, remembered, unique } from '../model/collections';
import type { FixCount, Verdict } from '../model/flaw';
import { lineId, type ImageLine } from '../model/fleet';
import { failure, type Read } from '../model/read';
import { inspectAmazonLinux } from './amazon-linux';
import { inspectBottlerocket } from './bottlerocket';
import { repositoriesOf, type Advisory, type Contents, type FlawData, type Repository } from './data';
import type { Inspector, Standing } from './standing';

/** What is worked out for one image. Many pools share an image, and each is asked about thousands of flaws. */
interface Inspection extends Inspector {
  readonly verdicts: Map<string, Verdict>;
  /** By the label of the release to move to. */
  readonly counts: Map<string, FixCount | undefined>;
  exposedTo?: readonly string[];
}

const byFlaw = memo((advisories: readonly Advisory[]) => {
  const pairs = advisories.flatMap((advisory) => advisory.cves.map((id) => ({ id, advisory })));
  return groupBy(pairs, ({ id }) => id);
});

const inspections = memo<FlawData, Map<string, Inspection>>(() => new Map());

function inspect(data: FlawData, line: ImageLine, label: string, image: Contents): Inspection {
  return remembered(inspections(data), `${lineId(line)}/${label}`, () => {
    const { standingsOf, conclude } = image.os === 'al2023' ? inspectAmazonLinux(image) : inspectBottlerocket(image);
    const known = new Map<Advisory, Standing[]>();
    return {
      standingsOf: (advisory) => remembered(known, advisory, () => standingsOf(advisory)),
      conclude,
      verdicts: new Map(),
      counts: new Map(),
    };
  });
}

export function advisoriesNaming(data: FlawData, repositories: readonly Repository[], id: string): Advisory[] {
  return repositories.flatMap((repository) => {
    const advisories = data.advisories[repository]?.value;
    return advisories ? (byFlaw(advisories).get(id) ?? []).map(({ advisory }) => advisory) : [];
  });
}

export function contentsOf({ images }: FlawData, line: ImageLine, label: string): Read<Contents> {
  return images.get(lineId(line))?.get(label) ?? failure('absent', `the packages of release ${label} were not read`);
}

/** By the advisories at hand, even if they are an old copy or only some. See `earned`. */
export function verdictOn(data: FlawData, line: ImageLine, label: string, id: string): Verdict {
  const advisories = advisoriesNaming(data, repositoriesOf(line), id);
  if (advisories.length === 0) return { status: 'unknown', reason: 'no advisory for its operating system names it' };
  const image = contentsOf(data, line, label);
  if (!image.ok) return { status: 'unknown', reason: image.reason };
  const { standingsOf, conclude, verdicts } = inspect(data, line, label, image.value);
  return remembered(verdicts, id, () => conclude(advisories, advisories.flatMap(standingsOf)));
}

/** Why a line's advisories may not be today's, or not all of them. */
export function doubtAbout(data: FlawData, line: ImageLine): string | undefined {
  return repositoriesOf(line)
    .map((repository) => data.advisories[repository]?.doubt)
    .find(Boolean);
}

/** A verdict as people may be told it. Advisories get revised, so old or partial ones can show only exposure. */
export function earned(verdict: Verdict, data: FlawData, line: ImageLine): Verdict {
  const reason = doubtAbout(data, line);
  if (reason === undefined || verdict.status === 'exposed') return verdict;
  const notes = verdict.status === 'fixed' ? ['By the advisories at hand, it has the fix.'] : verdict.notes;
  return { ...verdict, status: 'unknown', reason, notes };
}

/** The ids of all the flaws that a release is known to have. */
export function flawsIn(data: FlawData, line: ImageLine, label: string): readonly string[] {
  const image = contentsOf(data, line, label);
  if (!image.ok) return [];
  const inspection = inspect(data, line, label, image.value);
  const isUnmet = (advisory: Advisory): boolean =>
    inspection.standingsOf(advisory).some(({ state }) => state === 'unmet');
  return (inspection.exposedTo ??= unique(
    repositoriesOf(line).flatMap((repository) =>
      (data.advisories[repository]?.value ?? []).filter(isUnmet).flatMap(({ cves }) => cves),
    ),
  ));
}

/** Nothing unless the move is known to fix something. */
export function countFixes(data: FlawData, line: ImageLine, from: string, to: string): FixCount | undefined {
  const image = contentsOf(data, line, from);
  if (!image.ok) return undefined;
  return remembered(inspect(data, line, from, image.value).counts, to, () => {
    const fixed = flawsIn(data, line, from).filter((id) => verdictOn(data, line, to, id).status === 'fixed');
    const catalog = data.exploited.value;
    const exploited = catalog && fixed.filter((id) => id in catalog).length;
    return fixed.length > 0 ? { cves: fixed.length, exploited } : undefined;
  });
}
