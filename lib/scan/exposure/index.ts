/** Which of a fleet's pools have some flaws. */
import type { Config } from '../../config/config';
import { policyFor } from '../../config/match';
import type { FlawData } from '../../cve/data';
import { factsOf, failuresIn } from '../../cve/facts';
import { WORST_FIRST } from '../../cve/report/phrases';
import { unique } from '../../model/collections';
import { locationId, type Unchecked } from '../../model/finding';
import type { Fleet, Need } from '../../model/fleet';
import type { InventoryItem } from '../../model/scan';
import { amiBehind } from '../checks/ami-behind';
import type { CheckContext } from '../checks/check';
import { unreadOf } from '../coverage';
import { exposureOf, type Flaws } from '../flaws/exposure';
import { inventoryOf } from '../inventory';
import { notesOf } from '../notes';
import { partsByPool, poolsOf } from '../pools';
import { answerFor } from './pools';
import type { ExposureReport, PoolAnswer } from './result';

export const EXPOSURE_NEEDS: ReadonlySet<Need> = new Set(['nodegroups', 'instances', 'releases', 'fargate']);

export interface Question {
  readonly ids: readonly string[];
  readonly config: Config;
  readonly clusterPattern?: string;
  readonly now: Date;
}

/** For a pool that has no image to judge. */
function unknownOf(item: InventoryItem, unchecked: readonly Unchecked[]): PoolAnswer {
  const { account, region, cluster, resource, kind, nodes, tags } = item;
  const gap = unchecked.find(
    (one) => one.region === region && one.cluster === cluster && (one.resource ?? resource) === resource,
  );
  const reason =
    item.patchedBy === 'aws'
      ? `AWS patches ${kind === 'fargate' ? 'Fargate' : 'Auto Mode'}, and does not say which packages its nodes have`
      : (gap?.reason ?? 'it could not be described');
  return { account, region, cluster, resource, status: 'unknown', reason, nodes, totalNodes: nodes, tags };
}

/** What one account adds to a report. */
interface Part extends Pick<ExposureReport, 'unchecked' | 'notes'> {
  readonly answersOn: (id: string) => PoolAnswer[];
}

function partOf(fleet: Fleet, flaws: Flaws, { config, now }: Question): Part {
  const context: CheckContext = { now, checks: [amiBehind.id], policyFor: (item) => policyFor(config, item) };
  const unchecked = unreadOf(fleet);
  const items = inventoryOf(fleet, context).filter(({ patchedBy }) => patchedBy);
  const partsAt = partsByPool(poolsOf(fleet));
  return {
    unchecked,
    // The pool's own reason says that its image cannot be traced.
    notes: notesOf(fleet, context, unchecked).filter(({ code }) => code !== 'unknown-lineage'),
    answersOn: (id) =>
      items.map((item) => {
        const parts = partsAt.get(locationId(item));
        return parts
          ? answerFor(parts, (part) => exposureOf(part, id, flaws, now), config.fixStyle)
          : unknownOf(item, unchecked);
      }),
  };
}

/** `account` is the caller's. */
export function exposureReport(
  account: string,
  fleets: readonly Fleet[],
  data: FlawData,
  question: Question,
): ExposureReport {
  const { ids, config, clusterPattern, now } = question;
  const flaws = { data, watch: config.cveWatch };
  const parts = fleets.map((fleet) => partOf(fleet, flaws, question));
  const cves = ids.map((id) => {
    const pools = parts.flatMap(({ answersOn }) => answersOn(id));
    pools.sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
    return { ...factsOf(data, id), pools };
  });
  return {
    schemaVersion: 1,
    generatedAt: now.toISOString(),
    ...{ account, accountName: config.accountName },
    ...{ regions: unique(fleets.flatMap(({ regions }) => regions.map(({ region }) => region))), clusterPattern },
    ...{ cves, unchecked: parts.flatMap(({ unchecked }) => unchecked), notes: parts.flatMap(({ notes }) => notes) },
    ...{ feedFailures: failuresIn(data), feeds: data.feeds },
  };
}
