/** Which release has which flaw. */
import { memo, remembered, unique } from '../model/collections';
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
  /** By the key of the image to move to. */
  readonly counts: Map<string, FixCount | undefined>;
  unmet?: readonly Advisory[];
}

const byFlaw = memo((advisories: readonly Advisory[]) => {
  const index = new Map<string, Advisory[]>();
  for (const advisory of advisories) for (const id of advisory.cves) remembered(index, id, () => []).push(advisory);
  return index;
});

/** Most AMI types and Kubernetes versions of one release have the same packages. */
const keyOf = memo((image: Contents) => JSON.stringify({ ...image, releaseVersion: undefined }));
const inspections = memo<FlawData, Map<string, Inspection>>(() => new Map());

function inspect(data: FlawData, line: ImageLine, image: Contents): Inspection {
  return remembered(inspections(data), repositoriesOf(line).join() + keyOf(image), () => {
    const inspector = image.os === 'al2023' ? inspectAmazonLinux(image) : inspectBottlerocket(image);
    const known = new Map<Advisory, Standing[]>();
    return {
      ...inspector,
      standingsOf: (advisory) => remembered(known, advisory, () => inspector.standingsOf(advisory)),
      verdicts: new Map(),
      counts: new Map(),
    };
  });
}

export function advisoriesNaming(data: FlawData, repositories: readonly Repository[], id: string): Advisory[] {
  return repositories.flatMap((repository) => {
    const advisories = data.advisories[repository]?.value;
    return (advisories && byFlaw(advisories).get(id)) ?? [];
  });
}

export function contentsOf({ images }: FlawData, line: ImageLine, label: string): Read<Contents> {
  return images.get(lineId(line))?.get(label) ?? failure('absent', `the packages of release ${label} were not read`);
}

const UNNAMED: Verdict = { status: 'unknown', reason: 'no advisory for its operating system names it' };

/** Answers for any flaw by the advisories at hand, even if they are an old copy or only some. See `earned`. */
export function verdictsOn(data: FlawData, line: ImageLine, label: string): (id: string) => Verdict {
  const repositories = repositoriesOf(line);
  const image = contentsOf(data, line, label);
  if (!image.ok) {
    return (id) =>
      advisoriesNaming(data, repositories, id).length > 0 ? { ...UNNAMED, reason: image.reason } : UNNAMED;
  }
  const { standingsOf, conclude, verdicts } = inspect(data, line, image.value);
  return (id) =>
    remembered(verdicts, id, () => {
      const advisories = advisoriesNaming(data, repositories, id);
      return advisories.length > 0 ? conclude(advisories, advisories.flatMap(standingsOf)) : UNNAMED;
    });
}

export function verdictOn(data: FlawData, line: ImageLine, label: string, id: string): Verdict {
  return verdictsOn(data, line, label)(id);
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

/** The advisories whose fix a release lacks. */
export function unmetIn(data: FlawData, line: ImageLine, label: string): readonly Advisory[] {
  const image = contentsOf(data, line, label);
  if (!image.ok) return [];
  const inspection = inspect(data, line, image.value);
  return (inspection.unmet ??= repositoriesOf(line)
    .flatMap((repository) => inspection.relevant(data.advisories[repository]?.value ?? []))
    .filter((advisory) => inspection.standingsOf(advisory).some(({ state }) => state === 'unmet')));
}

/** Nothing unless the move is known to fix something. */
export function countFixes(data: FlawData, line: ImageLine, from: string, to: string): FixCount | undefined {
  const [before, after] = [contentsOf(data, line, from), contentsOf(data, line, to)];
  if (!before.ok || !after.ok) return undefined;
  return remembered(inspect(data, line, before.value).counts, keyOf(after.value), () => {
    const verdictOf = verdictsOn(data, line, to);
    const flaws = unique(unmetIn(data, line, from).flatMap(({ cves }) => cves));
    const fixed = flaws.filter((id) => verdictOf(id).status === 'fixed');
    const catalog = data.exploited.value;
    const exploited = catalog && fixed.filter((id) => id in catalog).length;
    return fixed.length > 0 ? { cves: fixed.length, exploited } : undefined;
  });
}
