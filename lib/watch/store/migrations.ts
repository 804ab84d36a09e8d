/** Opens the states that earlier releases stored. Each step gives its key one more format version. */
import type { Tags } from '../../model/finding';
import type { WatchedImage } from '../../model/scan';
import type { OpenFinding } from '../alerts/findings';
import type { Gap } from '../alerts/gaps';
import type { KnownResource } from '../alerts/resources';
import type { ScanState } from '../alerts/scan';

type Changed<T, Fields> = Omit<T, keyof Fields> & Readonly<Fields>;
type GapV1 = Changed<Gap, { announcedTo?: string; inDigest?: boolean }>;
type ScanStateV1 = Changed<
  ScanState,
  {
    open: readonly Changed<OpenFinding, { inDigest?: boolean; withheld?: boolean }>[];
    gaps: readonly GapV1[];
    dormantGaps?: readonly GapV1[];
    resources?: readonly Omit<KnownResource, 'account'>[];
    images: readonly WatchedImage[];
    /** By `region/cluster`. */
    clusterTags: Readonly<Record<string, Tags>>;
  }
>;

/** Version 1 knew one account, and gave each thing one route, so a mark that names none can stand for any. */
function scanFromV1(state: ScanStateV1, account: string): ScanState {
  const routes = (marked: boolean | undefined): string[] | undefined =>
    marked ? Object.keys(state.digests) : undefined;
  const gapOf = ({ announcedTo, inDigest, ...gap }: GapV1): Gap => ({
    ...gap,
    announcedTo: announcedTo === undefined ? undefined : [announcedTo],
    inDigest: routes(inDigest),
  });
  return {
    ...state,
    open: state.open.map((item) => ({ ...item, inDigest: routes(item.inDigest), withheld: routes(item.withheld) })),
    gaps: state.gaps.map(gapOf),
    dormantGaps: state.dormantGaps?.map(gapOf),
    resources: state.resources?.map((resource) => ({ account, ...resource })),
    readAccounts: [account],
    images: state.images.map((image) => ({ ...image, accounts: [account] })),
    clusterTags: Object.fromEntries(
      Object.entries(state.clusterTags).map(([key, tags]) => [`${account}/${key}`, tags]),
    ),
  };
}

/** By key. The first step opens version 1. */
const MIGRATIONS = new Map<string, readonly ((state: never, account: string) => unknown)[]>([['scan', [scanFromV1]]]);

/** The format version in which this release writes a key. */
export function versionOf(key: string): number {
  return (MIGRATIONS.get(key)?.length ?? 0) + 1;
}

/** `account` is the deployment's own, since a stored state may hold nothing that names it. */
export function migrate(key: string, state: unknown, from: number, account: string): unknown {
  return (MIGRATIONS.get(key) ?? []).slice(from - 1).reduce((last, step) => step(last as never, account), state);
}
