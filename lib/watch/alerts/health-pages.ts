import type { ClusterName } from '../../model/alert';
import type { Entity, HealthPage, NoticeHead } from './health-event';

const REMEMBERED_SENDINGS = 50;

/** A notice, put together from the pages that have come so far. */
export interface AssembledNotice {
  readonly head: NoticeHead;
  readonly updatedAt?: string;
  readonly receivedAt: string;
  /** The sendings seen, the current one last. */
  readonly sendings: readonly string[];
  /** The current sending, by page number. */
  readonly pages: Readonly<Record<string, readonly Entity[]>>;
  readonly totalPages: number;
  /** Set while the current sending lacks pages. */
  readonly waitingSince?: string;
  /** The clusters still affected. */
  readonly clusters: readonly ClusterName[];
  /** It named clusters, and all of them are resolved. */
  readonly allResolved: boolean;
}

export function clusterKey({ region, cluster }: ClusterName): string {
  return `${region}/${cluster}`;
}

function relate(known: AssembledNotice, page: HealthPage): 'stale' | 'same' | 'newer' {
  const order = known.updatedAt && page.updatedAt ? page.updatedAt.localeCompare(known.updatedAt) : 0;
  const current = known.sendings.at(-1) === page.sending;
  const fillsAHole = page.totalPages === known.totalPages && !(page.page in known.pages);
  // A backup region's copy may come under an id of its own.
  if (fillsAHole && (current || order === 0)) return 'same';
  if (order !== 0) return order < 0 ? 'stale' : 'newer';
  if (current) return page.totalPages === known.totalPages ? 'same' : 'newer';
  if (known.waitingSince !== undefined && page.totalPages === known.totalPages) return 'same';
  return known.sendings.includes(page.sending) ? 'stale' : 'newer';
}

/** Adds a page, whatever the order of arrival. A page of an outdated sending changes nothing. */
export function addPage(known: AssembledNotice | undefined, page: HealthPage, now: Date): AssembledNotice {
  const relation = known && relate(known, page);
  if (known && relation === 'stale') return known;
  const pages: AssembledNotice['pages'] = { ...(relation === 'same' ? known?.pages : {}), [page.page]: page.entities };
  const complete = Object.keys(pages).length >= page.totalPages;
  const entities = Object.values(pages).flat();

  // A cluster is not taken for resolved when a missing page may hold it, or when the sending names no resource at all.
  const listsAll = complete && entities.length > 0;
  const clusters = new Map(listsAll ? [] : known?.clusters.map((cluster) => [clusterKey(cluster), cluster]));
  for (const item of entities) if (item.resolved) clusters.delete(clusterKey(item));
  for (const { resolved, ...cluster } of entities) if (!resolved) clusters.set(clusterKey(cluster), cluster);

  return {
    head: {
      ...page.head,
      deadline: page.head.deadline ?? known?.head.deadline,
      versions: page.head.versions ?? known?.head.versions,
    },
    updatedAt: [known?.updatedAt, page.updatedAt]
      .filter((time) => time !== undefined)
      .sort()
      .at(-1),
    receivedAt: now.toISOString(),
    sendings: [...(known?.sendings ?? []).filter((id) => id !== page.sending), page.sending].slice(
      -REMEMBERED_SENDINGS,
    ),
    pages,
    totalPages: page.totalPages,
    waitingSince: complete ? undefined : ((relation === 'same' ? known?.waitingSince : undefined) ?? now.toISOString()),
    clusters: [...clusters.values()].sort((a, b) => clusterKey(a).localeCompare(clusterKey(b))),
    allResolved: clusters.size === 0 && (listsAll || (known?.allResolved ?? false)),
  };
}
