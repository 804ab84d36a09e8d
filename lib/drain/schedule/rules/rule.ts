import { memo, unique } from '../../../model/collections';
import { sentenceList } from '../../../text/prose';
import type { LinkedPod } from '../../cluster-index';
import type { Selector } from '../../kube/objects';
import type { Crowd } from '../relations';
import { HOSTNAME, ZONE } from '../topology';
import type { Host, World } from '../world';

export interface Advice {
  readonly text: string;
  /** One more node would only put the trouble off. */
  readonly sole?: boolean;
}

/** Why a node refuses a pod. */
export interface Reason {
  /** What follows the number of such nodes, for one and for several: `holds`, `hold`. */
  readonly verb: readonly [string, string];
  readonly rest: string;
  /** What would cure it, other than one more node. A function if that takes work, which few reasons ever need. */
  readonly fix?: string | (() => Advice);
}

export type Filter = (host: Host) => Reason | undefined;

/** Prepares once for a pod, then answers for each node. It gives nothing for a pod that it has no say on. */
export type Rule = (pod: LinkedPod, world: World) => Filter | undefined;

export const IS = ['is', 'are'] as const;
export const HAS = ['has', 'have'] as const;
export const LACKS = ['lacks', 'lack'] as const;

const SIGNS: Readonly<Record<string, string>> = { In: '=', NotIn: '!=', Gt: '>', Lt: '<' };

/** Such as `tier=edge`. */
export function describe({ key, operator, values }: Selector[number]): string {
  const sign = SIGNS[operator];
  if (sign === undefined) return operator === 'Exists' ? key : `!${key}`;
  return key + sign + values.slice(0, 3).join('|') + (values.length > 3 ? '|…' : '');
}

export function domainName(topologyKey: string): string {
  return topologyKey === HOSTNAME ? 'node' : topologyKey === ZONE ? 'zone' : topologyKey;
}

export const workloadNames = memo((crowd: Crowd) =>
  sentenceList(unique([...crowd].map(({ workload }) => workload.name)), 2).replace(' and ', ' or '),
);

/** The first reason that any of the filters gives. */
export function firstOf(filters: readonly Filter[]): Filter | undefined {
  if (filters.length < 2) return filters[0];
  return (host) => {
    for (const filter of filters) {
      const reason = filter(host);
      if (reason) return reason;
    }
    return undefined;
  };
}
