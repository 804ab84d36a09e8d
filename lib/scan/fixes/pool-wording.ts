/** The words for a fix that replaces nodes. They depend on who runs the pool. */
import type { FixTarget } from '../../model/fix';
import { someOf } from '../../text/prose';
import {
  eksctlUpgradeCommand,
  emergencyCommand,
  setImageCommand,
  updateTemplateCommand,
  updateVersionCommand,
} from './commands';
import {
  describeBase,
  describeUbuntu,
  idOf,
  kindOf,
  nodeClassName,
  reachNodes,
  setIndirectly,
  templateName,
} from './images';
import { throughOwner, withOwner } from './owners';
import type { FixText, Wording } from './wording';

const KEEP_A_WAY_IN = 'Set up Session Manager first, to keep a way in.';

const isEksctl = ({ owner }: FixTarget): boolean => owner?.tool === 'eksctl';

function changeNodeClass(target: FixTarget, change: string): string {
  return `In ${nodeClassName(target)}, ${change}. ${reachNodes(target)} If the class is already current, check the NodePool's expireAfter and budgets, and \`patchwatch drain --by karpenter\`.`;
}

/** Sets a public image. `command` does it for a managed group that nothing else owns. */
function setImage(target: FixTarget, image: string, parameter: string, command: FixText | undefined): FixText {
  if (kindOf(target) === 'karpenter') return changeNodeClass(target, `select ${image} in amiSelectorTerms`);
  const indirect = setIndirectly(target, image, parameter);
  if (indirect !== undefined) return indirect;
  if (kindOf(target) === 'self-managed') {
    return `Set the image to ${image} in a new version of ${templateName(target)}. ${reachNodes(target)}`;
  }
  return command ?? `Set the image id of ${templateName(target)} to ${image}, and move the group to that version.`;
}

export const POOL_WORDING = {
  'update-release': ({ target, to, kubernetesVersion }, style) => {
    const owned = throughOwner(target, {
      cloudformation: `set the group's ReleaseVersion to ${to}`,
      'cluster-api': `set spec.amiVersion of its machine pool (AWSManagedMachinePool) to ${to}`,
    });
    if (owned !== undefined) return owned;
    if (style === 'iac') return `Pin the node group's release version to ${to}, and apply.`;
    if (isEksctl(target)) return { command: eksctlUpgradeCommand(target, '--release-version', to) };
    return { command: updateVersionCommand(target, kubernetesVersion, to) };
  },

  'move-to-release': ({ target, to, ownImage, imageId }) => {
    const image = `AWS's image of release ${to}${imageId === undefined ? '' : ` (${imageId})`}`;
    const move = ownImage ? `Rebuild your image on ${image}, and launch that` : `Launch ${image}`;
    return withOwner(target, `${move}. ${reachNodes(target)}`);
  },

  'await-wave': ({ wave, reason, urgent }) => {
    if (urgent === undefined) {
      return `Wave ${wave} has no proven release to move to yet: ${reason}. \`patchwatch plan\` shows the whole round.`;
    }
    return {
      leadIn: `Wave ${wave} has no proven release with the fix yet: ${reason}. This flaw may not wait for that. To plan an emergency round that skips the soak,`,
      command: emergencyCommand(urgent),
    };
  },

  'find-wave': () =>
    "Its wave, and so its release, is not known, since its cluster's tags could not be read. Mend that, and scan again.",

  'set-alias': ({ target, to }) => changeNodeClass(target, `set the alias to ${to}`),

  'set-image': ({ target, to, imageParameter }, style) => {
    const template = style === 'cli' ? target.template : undefined;
    return setImage(target, to, imageParameter, template && { command: setImageCommand(target, template, to) });
  },

  'set-ubuntu-image': (fix, style) => {
    const { target, to, imageParameter } = fix;
    const template = style === 'cli' ? target.template : undefined;
    const command = template && to !== undefined ? setImageCommand(target, template, to) : undefined;
    const image = describeUbuntu(fix);
    return setImage(target, image, imageParameter, command ? { leadIn: `To move to ${image},`, command } : undefined);
  },

  'leave-ubuntu-line': () =>
    'Canonical has no newer image for this Ubuntu release and Kubernetes version. Move the nodes to a later one of either.',

  'replace-nodes': ({ target, instances, warm, updating }) => {
    if (updating) return 'EKS is updating the group. Let that finish, and scan again.';
    const which = someOf(instances);
    if (warm) {
      return `The nodes in service need no change. Terminate the warm pool's ${which}, and the group refills it. A rolling update leaves a warm pool as it is.`;
    }
    const oneByOne = `drain and replace the old nodes one by one, saving their local data first: ${which}.`;
    if (kindOf(target) === 'nodegroup') {
      return `What the group declares needs no change, so an update may leave these nodes as they are. Check that its Auto Scaling group still uses the launch template that EKS gave it. Then ${oneByOne}`;
    }
    const how = target.resolves === undefined ? 'sets the current image' : 'takes the current image from SSM';
    return `Leave ${templateName(target)} as it is, since it ${how}. Only ${oneByOne} An instance refresh does not drain them.`;
  },

  'rebuild-image': ({ target, base }, style) => {
    const build = base ? `Rebuild your image on ${describeBase(base)}` : 'Build a new image';
    if (kindOf(target) === 'karpenter') {
      return `${build} and select it in ${nodeClassName(target)}. ${reachNodes(target)} The NodePool's expireAfter bounds the age of nodes, not of their image.`;
    }
    const indirect = setIndirectly(target, 'the new image');
    if (indirect !== undefined) return `${build}. ${indirect}`;
    const rebuild = `${build} and set it in a new version of ${templateName(target)}`;
    if (kindOf(target) === 'self-managed') return `${rebuild}. ${reachNodes(target)}`;
    if (style === 'iac' || !target.template) return `${rebuild}, then move the group to that version.`;
    return {
      leadIn: `${rebuild}, then`,
      command: updateTemplateCommand(target, { ...target.template, version: 'NEW' }),
    };
  },

  'replace-os': ({ target, to = 'a supported AMI type', ownImage }) => {
    const rebuild = ownImage ? `Rebuild your image on the one for ${to}. ` : '';
    if (kindOf(target) === 'karpenter') {
      return `${rebuild}Create an EC2NodeClass with ${ownImage ? 'that image' : 'an al2023 alias'}, and point the NodePool at it. ${reachNodes(target)}`;
    }
    const onPublic = kindOf(target) === 'nodegroup' ? `a node group with ${to}` : `a group on the image for ${to}`;
    const group = ownImage ? 'a group on that image' : onPublic;
    return withOwner(target, `${rebuild}Create ${group}, move the workloads and their data, then delete this one.`);
  },

  'upgrade-nodes': ({ target, to, image, imageParameter, release }, style) => {
    if (image === 'release') {
      const which = release ?? 'a release of that version';
      const owned = throughOwner(target, {
        cloudformation: `set the group's Version to ${to}, and any ReleaseVersion to ${which}`,
        'cluster-api': `set the version of its MachinePool to v${to}, and any spec.amiVersion to ${which}`,
      });
      if (owned !== undefined) return owned;
      if (style === 'iac') return `Set the node group's version to ${to}, with ${which}, and apply.`;
      if (isEksctl(target)) return { command: eksctlUpgradeCommand(target, '--kubernetes-version', to) };
      return { command: updateVersionCommand(target, to, release) };
    }
    const where = imageParameter === undefined ? '' : ` (${idOf({ imageParameter })})`;
    const which = {
      aws: `an image for Kubernetes ${to}${where}`,
      ubuntu: `Canonical's image for Kubernetes ${to}${where}`,
      custom: `a build of your image for Kubernetes ${to}${imageParameter ? ` (SSM has its base's id at ${imageParameter})` : ''}`,
    }[image];
    if (kindOf(target) === 'karpenter') {
      const lever =
        image === 'aws'
          ? `An alias follows the control plane's version, so in ${nodeClassName(target)} replace any image id or name by one. If there is one already, see what holds these nodes: \`patchwatch drain --by karpenter\`.`
          : `Select ${which} in ${nodeClassName(target)}.`;
      return `${lever} ${reachNodes(target)}`;
    }
    return (
      setIndirectly(target, which, image === 'custom' ? undefined : imageParameter) ??
      `Set ${which} in a new version of ${templateName(target)}. ${reachNodes(target)}`
    );
  },

  'leave-unsupported-version': ({ target, to, byImageId, ownImage, afterControlPlane }) => {
    const byTemplate = byImageId ? ' by changing the image in its launch template' : '';
    const rebuild = ownImage ? ` Rebuild your image on the one for ${to}.` : '';
    const byClass = ownImage
      ? `Select an image for ${to} in ${nodeClassName(target)}.`
      : `Use an alias in ${nodeClassName(target)}, so that the nodes follow the control plane's version.`;
    const move =
      kindOf(target) === 'karpenter'
        ? `${byClass}${rebuild} ${reachNodes(target)}`
        : withOwner(target, `Move the group to the control plane's version (${to})${byTemplate}.${rebuild}`);
    return afterControlPlane ? `Upgrade the control plane first. ${move}` : move;
  },

  'remove-ssh-key': ({ target }) =>
    withOwner(
      target,
      `${KEEP_A_WAY_IN} Make a version of ${templateName(target)} without the key. ${reachNodes(target)}`,
    ),

  'remove-remote-access': ({ target }) =>
    withOwner(
      target,
      `${KEEP_A_WAY_IN} Remote access cannot be changed: create a group without it, move the workloads and their data, then delete this one.`,
    ),
} satisfies Partial<Wording>;
