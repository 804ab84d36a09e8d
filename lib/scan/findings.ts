/** The last step of a scan: what a check found, in the words and with the links that people get. */
import type { Config } from '../config/config';
import { splitResource, type Finding, type Link, type Location } from '../model/finding';
import { partitionOf } from '../model/partition';
import type { CheckFinding } from './checks/check';
import { wordFix } from './fixes/wording';

function consoleLink({ region, cluster, resource }: Location): Link {
  const { kind, name } = splitResource(resource);
  const home = `https://${partitionOf(region).consoleHost}/eks/home?region=${region}`;
  const page = kind === 'nodegroup' ? `/nodegroups/${encodeURIComponent(name)}` : '';
  return { label: 'console', url: `${home}#/clusters/${encodeURIComponent(cluster)}${page}` };
}

/** The fields are spelt out so that a finding's JSON reads in this order: where, what is wrong, the fix, the rest. */
export function findingOf(found: CheckFinding, style: Config['fixStyle']): Finding {
  const {
    id,
    check,
    account,
    region,
    cluster,
    resource,
    severity,
    summary,
    fix,
    links = [],
    step,
    tags,
    ...details
  } = found;
  return {
    ...{ id, check, account, region, cluster, resource, severity, summary },
    ...wordFix(fix, style),
    ...details,
    links: [...links, consoleLink(found)],
    ...{ step, tags },
  };
}
