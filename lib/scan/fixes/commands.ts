import type { Location } from '../../model/finding';
import { partitionOf } from '../../model/partition';
import { shellCommand } from '../../text/shell';

/** It names the context that `aws eks update-kubeconfig` writes, so that it cannot judge the wrong cluster. */
export function drainCommand({ account, region, cluster, resource }: Location): string {
  const [kind = '', name = ''] = resource.split(/\/(.*)/s);
  const selection = { nodegroup: ['--nodegroup', name], karpenter: ['--nodegroup', name, '--by', 'karpenter'] }[kind];
  const context = `arn:${partitionOf(region).name}:eks:${region}:${account}:cluster/${cluster}`;
  return shellCommand(['patchwatch', 'drain', '--context', context, ...(selection ?? ['--by', 'kubectl'])]);
}
