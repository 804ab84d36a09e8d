/** How advice names an image, and how a pool is made to launch it. */
import { splitResource, type ResourceKind } from '../../model/finding';
import type { FixTarget } from '../../model/fix';
import { throughOwner } from './owners';

interface PublicImage {
  readonly id?: string;
  readonly imageParameter: string;
}

export function idOf({ id, imageParameter }: PublicImage): string {
  return id ?? `SSM has its id at ${imageParameter}`;
}

export function describeBase(base: PublicImage): string {
  return `the current base image (${idOf(base)})`;
}

export function describeUbuntu({ to, imageParameter }: { to?: string; imageParameter: string }): string {
  return `Canonical's current Ubuntu image (${idOf({ id: to, imageParameter })})`;
}

export const kindOf = ({ resource }: FixTarget): ResourceKind => splitResource(resource).kind;

export function templateName({ template, imageSetBy }: FixTarget): string {
  const id = template?.id ?? imageSetBy;
  return id ? `launch template ${id}` : "the group's launch template";
}

export function nodeClassName({ imageSetBy }: FixTarget): string {
  return imageSetBy ? `EC2NodeClass ${imageSetBy}` : "the NodePool's EC2NodeClass";
}

/** How a change of image reaches the running nodes, and what that can cost. */
export function reachNodes(target: FixTarget): string {
  if (kindOf(target) === 'nodegroup') return 'Then move the group to that version.';
  if (kindOf(target) === 'karpenter') {
    return 'Karpenter then replaces the nodes of every NodePool that uses the class, and their local data goes with them.';
  }
  return target.standalone
    ? 'This instance is in no Auto Scaling group: start its replacement, then drain it and save its local data.'
    : 'Then drain and replace the nodes one by one. An instance refresh does not drain them, and local data is lost.';
}

function setInOwner(target: FixTarget, image: string): string | undefined {
  const managed = kindOf(target) === 'nodegroup';
  const newGroup = `create a group on ${image} with \`eksctl create nodegroup\`, move the workloads and their data, then delete this one`;
  const advice = throughOwner(target, {
    cloudformation: `set the ImageId to ${image}${managed ? ", with the group on the launch template's new version" : ''}`,
    'cluster-api': target.standalone
      ? `give its MachineDeployment a new AWSMachineTemplate with ${image}`
      : `set spec.awsLaunchTemplate.ami.id of its machine pool to ${image}`,
    eksctl: managed
      ? `${newGroup}. If you gave the group a launch template of your own, set the image in a new version of it instead, and pass that to \`eksctl upgrade nodegroup --launch-template-version\``
      : newGroup,
  });
  if (advice === undefined || managed || target.owner?.tool === 'eksctl') return advice;
  return `${advice} That may replace the nodes without draining them, and local data is lost.`;
}

/**
 * How to set an image where editing the launch template would be wrong: the template follows an SSM parameter, or
 * another tool owns it. `parameter` is the public one that holds the image's id, if any does.
 */
export function setIndirectly(target: FixTarget, image: string, parameter?: string): string | undefined {
  const { resolves } = target;
  if (resolves !== undefined && !resolves.includes('/aws/service/')) {
    return `Leave ${templateName(target)} as it is, and make the SSM parameter that it resolves, ${resolves}, name ${image}. ${reachNodes(target)}`;
  }
  if (resolves === undefined || parameter === undefined) return setInOwner(target, image);
  const following = `resolve:ssm:${parameter}`;
  return (
    setInOwner(target, following) ??
    `Set the image to ${following} in a new version of ${templateName(target)}. ${reachNodes(target)}`
  );
}
