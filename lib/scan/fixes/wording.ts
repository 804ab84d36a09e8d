import type { Finding, Link, Location } from '../../model/finding';
import { partitionOf } from '../../model/partition';
import { shellCommand } from '../../text/shell';
import type { CheckContext } from '../checks/check';
import type { ReleaseComparison } from '../image-status';
import type { AwsImage, Pool } from '../pools';

export type Fix = Pick<Finding, 'fix' | 'fixKind'>;

export function advice(fix: string): Fix {
  return { fix, fixKind: 'advice' };
}

export function updateCommand({ location, name }: Pool, ...rest: string[]): string {
  const where = ['--region', location.region, '--cluster-name', location.cluster, '--nodegroup-name', name];
  return shellCommand(['aws', 'eks', 'update-nodegroup-version', ...where, ...rest]);
}

export function templateName({ group, instances }: Pool): string {
  const id = group.launchTemplate?.id ?? instances?.imageSetBy;
  return id ? `launch template ${id}` : "the group's launch template";
}

export function nodeClassName({ instances }: Pool): string {
  return instances?.imageSetBy ? `EC2NodeClass ${instances.imageSetBy}` : "the NodePool's EC2NodeClass";
}

/** The arguments that keep a managed group on its launch template. */
export function keepTemplate({ group: { launchTemplate: template } }: Pool): string[] {
  return template ? ['--launch-template', `id=${template.id},version=${template.version}`] : [];
}

/** How a change of image reaches the running nodes, and what that can cost. */
export function replaceNodes({ kind, instances }: Pool): string {
  if (kind === 'nodegroup') return 'Then move the group to that version.';
  if (kind === 'karpenter') {
    return 'Karpenter then replaces the nodes of every NodePool that uses the class, and their local data goes with them.';
  }
  return instances?.standalone
    ? 'This instance is in no Auto Scaling group: start its replacement, then drain it and save its local data.'
    : 'Then drain and replace the nodes one by one. An instance refresh does not drain them, and local data is lost.';
}

function karpenterFix(pool: Pool, { line }: AwsImage, { target, recommended }: ReleaseComparison): Fix {
  const { alias } = line.family;
  // An alias cannot pin Windows, and would swap a FIPS image for a plain one.
  const pin =
    alias && !line.amiType.endsWith('_FIPS')
      ? `set the alias to ${alias}@v${target.label}`
      : `select ${recommended} in amiSelectorTerms`;
  return advice(
    `In ${nodeClassName(pool)}, ${pin}. ${replaceNodes(pool)} If the class is already current, check the NodePool's expireAfter and budgets, and \`patchwatch drain --by karpenter\`.`,
  );
}

/** EKS rejects `--release-version` and `--kubernetes-version` when the launch template sets the image. */
function changeTemplateImage(pool: Pool, imageId: string, fixStyle: CheckContext['fixStyle']): Fix {
  const template = pool.group.launchTemplate;
  if (fixStyle === 'iac' || !template) {
    return advice(`Set the image id of ${templateName(pool)} to ${imageId}, and move the group to that version.`);
  }
  const create = shellCommand([
    ...['aws', 'ec2', 'create-launch-template-version', '--region', pool.location.region],
    ...['--launch-template-id', template.id, '--source-version', template.version],
    ...['--launch-template-data', `ImageId=${imageId}`],
    ...['--query', 'LaunchTemplateVersion.VersionNumber', '--output', 'text'],
  ]);
  const update = updateCommand(pool, '--launch-template', `id=${template.id},version=`);
  return { fix: `v=$(${create}) && ${update}"$v"`, fixKind: 'command' };
}

/** Moves a pool to the recommended release, and changes nothing else. */
export function updateFix(
  pool: Pool,
  image: AwsImage,
  standing: ReleaseComparison,
  fixStyle: CheckContext['fixStyle'],
): Fix {
  const { recommended } = standing;
  if (pool.kind === 'karpenter') return karpenterFix(pool, image, standing);
  if (pool.kind === 'self-managed') {
    return advice(`Set the image to ${recommended} in a new version of ${templateName(pool)}. ${replaceNodes(pool)}`);
  }
  if (image.pinned) return changeTemplateImage(pool, recommended, fixStyle);
  if (fixStyle === 'iac') return advice(`Pin the node group's release version to ${recommended}, and apply.`);
  const fix = updateCommand(
    pool,
    // Without the version, EKS may move the group to its cluster's.
    ...['--kubernetes-version', image.line.kubernetesVersion, '--release-version', recommended],
    ...keepTemplate(pool),
  );
  return { fix, fixKind: 'command' };
}

export function rebuildFix(pool: Pool, fixStyle: CheckContext['fixStyle']): Fix {
  if (pool.kind === 'karpenter') {
    return advice(
      `Build a new image and select it in ${nodeClassName(pool)}. ${replaceNodes(pool)} The NodePool's expireAfter bounds the age of nodes, not of their image.`,
    );
  }
  const template = pool.group.launchTemplate;
  const rebuild = `Build a new image and set it in a new version of ${templateName(pool)}`;
  if (pool.kind === 'self-managed') return advice(`${rebuild}. ${replaceNodes(pool)}`);
  if (fixStyle === 'iac' || !template) return advice(`${rebuild}, then move the group to that version.`);
  return advice(`${rebuild}, then run: ${updateCommand(pool, '--launch-template', `id=${template.id},version=NEW`)}`);
}

export function clusterLink({ region, cluster }: Location, page = ''): Link {
  const home = `https://${partitionOf(region).consoleHost}/eks/home?region=${region}`;
  return { label: 'console', url: `${home}#/clusters/${encodeURIComponent(cluster)}${page}` };
}

export function consoleLink({ location, kind, name }: Pool): Link {
  return clusterLink(location, kind === 'nodegroup' ? `/nodegroups/${encodeURIComponent(name)}` : '');
}
