/** The words for a fix that replaces nodes. They depend on who runs the pool. */
import { splitResource, type ResourceKind } from '../../model/finding';
import type { FixTarget } from '../../model/fix';
import { setImageCommand, updateTemplateCommand, updateVersionCommand } from './commands';
import type { Wording } from './wording';

const KEEP_A_WAY_IN = 'Set up Session Manager first, to keep a way in.';

const kindOf = ({ resource }: FixTarget): ResourceKind => splitResource(resource).kind;

function templateName({ template, imageSetBy }: FixTarget): string {
  const id = template?.id ?? imageSetBy;
  return id ? `launch template ${id}` : "the group's launch template";
}

function nodeClassName({ imageSetBy }: FixTarget): string {
  return imageSetBy ? `EC2NodeClass ${imageSetBy}` : "the NodePool's EC2NodeClass";
}

/** How a change of image reaches the running nodes, and what that can cost. */
function replaceNodes(target: FixTarget): string {
  if (kindOf(target) === 'nodegroup') return 'Then move the group to that version.';
  if (kindOf(target) === 'karpenter') {
    return 'Karpenter then replaces the nodes of every NodePool that uses the class, and their local data goes with them.';
  }
  return target.standalone
    ? 'This instance is in no Auto Scaling group: start its replacement, then drain it and save its local data.'
    : 'Then drain and replace the nodes one by one. An instance refresh does not drain them, and local data is lost.';
}

function changeNodeClass(target: FixTarget, change: string): string {
  return `In ${nodeClassName(target)}, ${change}. ${replaceNodes(target)} If the class is already current, check the NodePool's expireAfter and budgets, and \`patchwatch drain --by karpenter\`.`;
}

export const POOL_WORDING = {
  'update-release': ({ target, to, kubernetesVersion }, style) =>
    style === 'iac'
      ? `Pin the node group's release version to ${to}, and apply.`
      : { command: updateVersionCommand(target, kubernetesVersion, to) },

  'set-alias': ({ target, to }) => changeNodeClass(target, `set the alias to ${to}`),

  'set-image': ({ target, to }, style) => {
    if (kindOf(target) === 'karpenter') return changeNodeClass(target, `select ${to} in amiSelectorTerms`);
    if (kindOf(target) === 'self-managed') {
      return `Set the image to ${to} in a new version of ${templateName(target)}. ${replaceNodes(target)}`;
    }
    return style === 'iac' || !target.template
      ? `Set the image id of ${templateName(target)} to ${to}, and move the group to that version.`
      : { command: setImageCommand(target, target.template, to) };
  },

  'rebuild-image': ({ target }, style) => {
    if (kindOf(target) === 'karpenter') {
      return `Build a new image and select it in ${nodeClassName(target)}. ${replaceNodes(target)} The NodePool's expireAfter bounds the age of nodes, not of their image.`;
    }
    const rebuild = `Build a new image and set it in a new version of ${templateName(target)}`;
    if (kindOf(target) === 'self-managed') return `${rebuild}. ${replaceNodes(target)}`;
    if (style === 'iac' || !target.template) return `${rebuild}, then move the group to that version.`;
    return {
      leadIn: `${rebuild}, then`,
      command: updateTemplateCommand(target, { ...target.template, version: 'NEW' }),
    };
  },

  'replace-os': ({ target, to = 'a supported AMI type' }) => {
    if (kindOf(target) === 'karpenter') {
      return `Create an EC2NodeClass with an al2023 alias, and point the NodePool at it. ${replaceNodes(target)}`;
    }
    const group = kindOf(target) === 'nodegroup' ? 'a node group with' : 'a group on the image for';
    return `Create ${group} ${to}, move the workloads and their data, then delete this one.`;
  },

  'upgrade-nodes': ({ target, to, image, imageParameter }, style) => {
    if (kindOf(target) === 'karpenter') {
      const lever =
        image === 'custom'
          ? `Build an image for Kubernetes ${to}, and select it in ${nodeClassName(target)}.`
          : `An alias follows the control plane's version, so in ${nodeClassName(target)} replace any image id or name by one. If there is one already, see what holds these nodes: \`patchwatch drain --by karpenter\`.`;
      return `${lever} ${replaceNodes(target)}`;
    }
    if (image !== 'release') {
      const which = `an image for Kubernetes ${to}${imageParameter ? ` (SSM has its id at ${imageParameter})` : ''}`;
      return `Set ${which} in a new version of ${templateName(target)}. ${replaceNodes(target)}`;
    }
    return style === 'iac'
      ? `Set the node group's version to ${to}, with a release of that version, and apply.`
      : { command: updateVersionCommand(target, to) };
  },

  'leave-unsupported-version': ({ target, to, byImageId, afterControlPlane }) => {
    const byTemplate = byImageId ? ' by changing the image in its launch template' : '';
    const move =
      kindOf(target) === 'karpenter'
        ? `Use an alias in ${nodeClassName(target)}, so that the nodes follow the control plane's version. ${replaceNodes(target)}`
        : `Move the group to a supported version${byTemplate}, one minor at a time (${to} is next) and never past the control plane's.`;
    return afterControlPlane ? `Upgrade the control plane first. ${move}` : move;
  },

  'remove-ssh-key': ({ target }) =>
    `${KEEP_A_WAY_IN} Make a version of ${templateName(target)} without the key. ${replaceNodes(target)}`,

  'remove-remote-access': () =>
    `${KEEP_A_WAY_IN} Remote access cannot be changed: create a group without it, move the workloads and their data, then delete this one.`,
} satisfies Partial<Wording>;
