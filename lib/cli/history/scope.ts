import { accountFix } from '../../config/names';
import type { Scope } from '../../history/scope';
import { groupBy } from '../../model/collections';
import { refuseBad } from '../refuse';
import { refuseBadClusters } from '../selection';

export interface ScopeFlags {
  readonly account?: readonly string[];
  readonly cluster?: readonly string[];
  readonly tag?: readonly string[];
}

/** Several values of one tag are alternatives, and different tags must all match. */
export function scopeOf({ account: accounts, cluster, tag }: ScopeFlags): Scope | undefined {
  const account = accounts?.join() === 'all' ? undefined : accounts;
  refuseBad('--account', account, accountFix);
  refuseBadClusters(cluster);
  refuseBad('--tag', tag, (text) => (/^[^=]+=/.test(text) ? undefined : 'Write it as KEY=VALUE, such as env=prod.'));
  const pairs = groupBy(
    (tag ?? []).map((text) => text.split(/=(.*)/s)),
    ([name = '']) => name,
  );
  const tags = tag && Object.fromEntries([...pairs].map(([name, same]) => [name, same.map(([, value = '']) => value)]));
  return (account ?? cluster ?? tags) && { account, cluster, tags };
}
