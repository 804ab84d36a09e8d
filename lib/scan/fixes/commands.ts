import { splitResource, type Location, type ResourceKind } from '../../model/finding';
import type { FixTarget } from '../../model/fix';
import type { TemplateVersion } from '../../model/fleet';
import { partitionOf } from '../../model/partition';
import { shellCommand } from '../../text/shell';

/** It names the context that `aws eks update-kubeconfig` writes, so that it cannot judge the wrong cluster. */
export function drainCommand({ account, region, cluster, resource }: Location): string {
  const { kind, name } = splitResource(resource);
  const selections: Partial<Record<ResourceKind, string[]>> = {
    nodegroup: ['--nodegroup', name],
    karpenter: ['--nodegroup', name, '--by', 'karpenter'],
    'auto-mode': ['--nodegroup', name, '--by', 'karpenter'],
  };
  const context = `arn:${partitionOf(region).name}:eks:${region}:${account}:cluster/${cluster}`;
  return shellCommand(['patchwatch', 'drain', '--context', context, ...(selections[kind] ?? ['--by', 'kubectl'])]);
}

export function emergencyCommand(release: string): string {
  return shellCommand(['patchwatch', 'plan', '--release', release]);
}

function groupArguments({ region, cluster, resource }: Location): string[] {
  return ['--region', region, '--cluster-name', cluster, '--nodegroup-name', splitResource(resource).name];
}

function updateNodegroup(group: Location, ...rest: string[]): string {
  return shellCommand(['aws', 'eks', 'update-nodegroup-version', ...groupArguments(group), ...rest]);
}

export function removeLabelsCommand(group: Location, keys: readonly string[]): string {
  const labels = ['--labels', `removeLabels=${keys.join(',')}`];
  return shellCommand(['aws', 'eks', 'update-nodegroup-config', ...groupArguments(group), ...labels]);
}

export function raiseQuotaCommand({ region }: Location, code: string, vcpus: number): string {
  return shellCommand([
    ...['aws', 'service-quotas', 'request-service-quota-increase', '--region', region],
    ...['--service-code', 'ec2', '--quota-code', code, '--desired-value', String(vcpus)],
  ]);
}

function templateArguments({ id, version }: TemplateVersion): string[] {
  return ['--launch-template', `id=${id},version=${version}`];
}

/** Always names the Kubernetes version, since without it EKS may move the group to its cluster's. */
export function updateVersionCommand(target: FixTarget, kubernetesVersion: string, release?: string): string {
  return updateNodegroup(
    target,
    ...['--kubernetes-version', kubernetesVersion],
    ...(release === undefined ? [] : ['--release-version', release]),
    ...(target.template ? templateArguments(target.template) : []),
  );
}

/** EKS rejects `--release-version` and `--kubernetes-version` when the launch template sets the image. */
export function updateTemplateCommand(target: Location, template: TemplateVersion): string {
  return updateNodegroup(target, ...templateArguments(template));
}

/** Makes a version of the template with another image, and moves the group to it. */
export function setImageCommand(target: Location, { id, version }: TemplateVersion, imageId: string): string {
  const create = shellCommand([
    ...['aws', 'ec2', 'create-launch-template-version', '--region', target.region],
    ...['--launch-template-id', id, '--source-version', version],
    ...['--launch-template-data', `ImageId=${imageId}`],
    ...['--query', 'LaunchTemplateVersion.VersionNumber', '--output', 'text'],
  ]);
  return `v=$(${create}) && ${updateTemplateCommand(target, { id, version: '' })}"$v"`;
}

/** eksctl updates the group's stack too. It takes a release or a Kubernetes version, but not both. */
export function eksctlUpgradeCommand({ region, cluster, resource }: Location, ...version: string[]): string {
  const where = ['--region', region, '--cluster', cluster, '--name', splitResource(resource).name];
  return shellCommand(['eksctl', 'upgrade', 'nodegroup', ...where, ...version]);
}

export function upgradeClusterCommand({ region, cluster }: Location, version: string): string {
  const where = ['--region', region, '--name', cluster];
  return shellCommand(['aws', 'eks', 'update-cluster-version', ...where, '--kubernetes-version', version]);
}

export function updateAddonCommand({ region, cluster, resource }: Location, version: string, roleArn?: string): string {
  return shellCommand([
    ...['aws', 'eks', 'update-addon', '--region', region, '--cluster-name', cluster],
    ...['--addon-name', splitResource(resource).name, '--addon-version', version],
    ...(roleArn ? ['--service-account-role-arn', roleArn] : []),
    // OVERWRITE would reset whatever was changed in the cluster.
    ...['--resolve-conflicts', 'PRESERVE'],
  ]);
}
