import type { Tags } from '../model/finding';
import type { Owner } from '../model/fleet';

const CLUSTER_API = 'sigs.k8s.io/cluster-api-provider-aws/cluster/';

/** Which tool made a resource, by its own tags. Terraform leaves no sure sign. */
export function ownerOf(tags: Tags): Owner | undefined {
  const keys = Object.keys(tags);
  if (keys.some((key) => key.startsWith(CLUSTER_API) && tags[key] === 'owned')) return { tool: 'cluster-api' };
  const stack =
    tags['aws:cloudformation:stack-name'] ??
    tags['aws:cloudformation:stack-id']?.replace(/^.*:stack\/([^/]+).*$/s, '$1');
  // eksctl works through stacks that it alone should edit.
  if (stack?.startsWith('eksctl-') || keys.some((key) => key.startsWith('alpha.eksctl.io/'))) return { tool: 'eksctl' };
  return stack === undefined ? undefined : { tool: 'cloudformation', stack };
}
