/** For each line of images, the first release that fixes a flaw. */
import type { FeedStatus, FlawFeed, Verdict, WatchedFlaw } from '../model/flaw';
import type { ImageLine } from '../model/fleet';
import { plural } from '../text/prose';
import { compareLabels, osOf, type FlawData } from './data';
import { factsOf, failureOf, failuresIn, type FlawFacts } from './facts';
import { dayOfLabel, firstFix, isStillBuilt, knownReleases, spellRelease } from './timeline';
import { advisoriesNaming, doubtAbout, verdictOn } from './verdict';
import { describeUndone } from './words';

/** The first release of Bottlerocket whose kit has an advisory's fix. */
export interface Arrival {
  readonly label: string;
  /** The release before it could not be found. */
  readonly afterGap: boolean;
}

/** The lines that the feeds know, and what was read of them. */
export interface Lines {
  readonly data: FlawData;
  readonly lines: readonly ImageLine[];
  /** The later days for which the releases API was asked, as labels. */
  readonly asked: readonly string[];
  /** By the advisory's id. */
  readonly arrivals: ReadonlyMap<string, Arrival>;
}

/** `fixed` when some release fixes it for good, and `exposed` when the line's newest release has it. */
export interface LineAnswer extends ImageLine, Omit<Verdict, 'version' | 'guess'> {
  /** As `releaseVersion` spells it where the changelog gives that, and otherwise the label. */
  readonly fixedIn?: string;
  /** No release of the line is known to have had the flaw. */
  readonly alwaysFixed?: true;
  /** For `exposed`: the line gets no more releases. */
  readonly ended?: true;
}

export interface FlawReleases extends FlawFacts {
  readonly releases: readonly LineAnswer[];
  readonly notes: readonly string[];
}

/** What `patchwatch cve --releases --format json` prints. */
export interface ReleasesReport {
  readonly schemaVersion: 1;
  readonly generatedAt: string;
  readonly cves: readonly FlawReleases[];
  /** A clause for each feed that could not be read. */
  readonly feedFailures: readonly string[];
  readonly feeds: readonly FeedStatus[];
}

type Answer = Omit<LineAnswer, keyof ImageLine>;

const nameOf = (label: string): string => `v${label}`;

/** Why the feed that lists a line's releases may have left one out. */
function gapIn({ feeds }: FlawData, names: readonly FlawFeed[]): string | undefined {
  return feeds
    .filter(({ feed }) => names.includes(feed))
    .map(failureOf)
    .find(Boolean);
}

/** What the line's known releases show, taken as all that there are. */
function byReleases(data: FlawData, line: ImageLine, id: string): Answer & { readonly label?: string } {
  const labels = knownReleases(data, line);
  const statusOf = (label: string): Verdict['status'] => verdictOn(data, line, label, id).status;
  const { lasting, undone } = firstFix(labels, statusOf);
  const verdict = verdictOn(data, line, lasting ?? labels.at(-1) ?? '', id);
  const exposed = labels.findLast((label) => statusOf(label) === 'exposed');
  const since = labels.filter((label) => exposed === undefined || compareLabels(label, exposed) > 0);
  const unsure = since.filter((label) => statusOf(label) === 'unknown');
  const sides = unsure.map((label) => (lasting === undefined ? 0 : Math.sign(compareLabels(label, lasting))));
  const notes = [
    undone && describeUndone(undone, nameOf),
    sides.includes(-1) && 'The feeds cannot tell whether the release before it had the fix too.',
    sides.includes(1) && 'The feeds cannot tell whether every later release kept the fix.',
    verdict.status === 'unknown' && exposed !== undefined && `${nameOf(exposed)} is exposed.`,
  ].filter((note) => typeof note === 'string');
  return {
    ...{ status: verdict.status, reason: verdict.reason, package: verdict.package },
    ...{ fixedVersion: verdict.fixedVersion, advisory: verdict.advisory, severity: verdict.severity },
    fixedIn: lasting && spellRelease(data, line, lasting),
    alwaysFixed: lasting !== undefined && lasting === labels[0] ? true : undefined,
    notes: [...notes, ...(verdict.notes ?? [])],
    label: lasting ?? labels.at(-1),
  };
}

function doubted(answer: Answer, reason: string | undefined): Answer {
  if (reason === undefined) return answer;
  const seen = answer.fixedIn === undefined ? [] : [`By the data at hand, ${answer.fixedIn} has the fix.`];
  return { ...answer, status: 'unknown', reason, fixedIn: undefined, alwaysFixed: undefined, notes: seen };
}

function onAmazonLinux({ data }: Lines, line: ImageLine, id: string): Answer {
  const { newest = '' } = data;
  const { label = newest, ...answer } = byReleases(data, line, id);
  if (answer.status !== 'exposed') return answer;
  if (!isStillBuilt(label, newest)) return { ...answer, ended: true };
  const gap = gapIn(data, ['amiChangelog', 'amiReleases']);
  return gap === undefined ? answer : { ...doubted(answer, gap), notes: [`${nameOf(label)} is exposed.`] };
}

/** Variants are read only where a fix arrives, and in the newest release. One that is first seen later is younger. */
function onBottlerocket({ data, arrivals }: Lines, line: ImageLine, id: string): Answer {
  const { label, ...answer } = byReleases(data, line, id);
  const gap = gapIn(data, ['bottlerocketSource']);
  if (gap !== undefined || answer.status !== 'fixed') return doubted(answer, gap);
  const arrival = arrivals.get(answer.advisory ?? '');
  if (!arrival) return doubted(answer, "Bottlerocket's source lacks the variants of the first release with the fix");
  if (arrival.label !== label && answer.alwaysFixed) return { ...answer, fixedIn: undefined };
  const isFirst = arrival.label === label && !arrival.afterGap;
  const unseen = isFirst ? [] : ['An earlier release may have the fix too: the one before it was not read.'];
  return { ...answer, alwaysFixed: undefined, notes: [...(answer.notes ?? []), ...unseen] };
}

function notesOn(
  { data, asked }: Lines,
  id: string,
  releases: readonly LineAnswer[],
  watch: readonly WatchedFlaw[],
): string[] {
  const listed = releases.filter((line) => osOf(line) === 'al2023');
  const isWaiting = listed.some(({ status, ended }) => status === 'exposed' && !ended);
  const days =
    asked.length > 0
      ? `, and GitHub was asked about ${plural(asked.length, 'later day')}, up to ${dayOfLabel(asked.at(-1) ?? '')}`
      : '';
  const claims = watch.find((entry) => entry.id === id)?.fixedIn ?? [];
  return [
    isWaiting && `The changelog lags some days behind the releases. It ends at v${data.newest ?? ''}${days}.`,
    listed.some(({ fixedIn, alwaysFixed }) => fixedIn !== undefined && !alwaysFixed) &&
      'The changelog skips some releases of Amazon Linux, so one just before may have the fix too.',
    doubtAbout(data, { amiType: 'BOTTLEROCKET_x86_64', kubernetesVersion: '' }) === undefined &&
      advisoriesNaming(data, ['bottlerocket'], id).length === 0 &&
      'No advisory for Bottlerocket names it, so its images are unknown.',
    claims.length > 0 && `cveWatch says that it is fixed in ${claims.join(' and ')}.`,
  ].filter((note) => typeof note === 'string');
}

export function firstFixes(
  known: Lines,
  ids: readonly string[],
  watch: readonly WatchedFlaw[],
  now: Date,
): ReleasesReport {
  const { data } = known;
  const lines = known.lines.toSorted(
    (a, b) =>
      Number(osOf(a) !== 'al2023') - Number(osOf(b) !== 'al2023') ||
      compareLabels(b.kubernetesVersion, a.kubernetesVersion) ||
      a.amiType.localeCompare(b.amiType, 'en'),
  );
  const cves = ids.map((id) => {
    const isNamed = advisoriesNaming(data, ['bottlerocket'], id).length > 0;
    const releases = lines
      .filter((line) => isNamed || osOf(line) === 'al2023')
      .map((line): LineAnswer => {
        const answer = (osOf(line) === 'al2023' ? onAmazonLinux : onBottlerocket)(known, line, id);
        return { ...line, ...(answer.status === 'exposed' ? answer : doubted(answer, doubtAbout(data, line))) };
      });
    return { ...factsOf(data, id), releases, notes: notesOn(known, id, releases, watch) };
  });
  return { schemaVersion: 1, generatedAt: now.toISOString(), cves, feedFailures: failuresIn(data), feeds: data.feeds };
}

/** Whether every feed served, and each flaw has an answer for some line. */
export function isAnswered({ cves, feedFailures }: ReleasesReport): boolean {
  return feedFailures.length === 0 && cves.every(({ releases }) => releases.some(({ status }) => status !== 'unknown'));
}
