/** Fixes that change the nodes' Kubernetes version or operating system. */
import type { Finding } from '../../model/finding';
import { valueOf } from '../../model/read';
import { nextMinor } from '../../model/versions';
import { lineOf } from '../ami/types';
import type { CheckContext } from '../checks/check';
import type { AwsImage, Pool } from '../pools';
import { STEP } from './steps';
import { advice, keepTemplate, nodeClassName, replaceNodes, templateName, updateCommand, type Fix } from './wording';

export function leaveOsFix(pool: Pool, { line }: AwsImage): Fix {
  const { successor = 'a supported AMI type' } = line;
  if (pool.kind === 'karpenter') {
    return advice(`Create an EC2NodeClass with an al2023 alias, and point the NodePool at it. ${replaceNodes(pool)}`);
  }
  const group = pool.kind === 'nodegroup' ? 'a node group with' : 'a group on the image for';
  return advice(`Create ${group} ${successor}, move the workloads and their data, then delete this one.`);
}

/** Moves a pool towards its control plane's version. */
export function upgradeNodesFix(
  pool: Pool,
  from: string,
  controlPlane: string,
  fixStyle: CheckContext['fixStyle'],
): Fix & Pick<Finding, 'notes' | 'step'> {
  const image = valueOf(pool.runs);
  const aws = image?.builder === 'aws' ? image : undefined;
  if (aws?.line.family.endOfLife) return { ...leaveOsFix(pool, aws), step: STEP.patchNodes };
  const next = nextMinor(from);
  if (pool.kind === 'karpenter') {
    const lever = aws
      ? `An alias follows the control plane's version, so in ${nodeClassName(pool)} replace any image id or name by one. If there is one already, see what holds these nodes: \`patchwatch drain --by karpenter\`.`
      : `Build an image for Kubernetes ${next}, and select it in ${nodeClassName(pool)}.`;
    return advice(`${lever} ${replaceNodes(pool)}`);
  }
  if (pool.kind === 'self-managed' || !aws || aws.pinned) {
    const parameter = aws && lineOf({ amiType: aws.line.amiType, kubernetesVersion: next })?.imageParameter;
    const which = `an image for Kubernetes ${next}${parameter ? ` (SSM has its id at ${parameter})` : ''}`;
    return advice(`Set ${which} in a new version of ${templateName(pool)}. ${replaceNodes(pool)}`);
  }
  const notes =
    next === controlPlane
      ? undefined
      : [
          `Repeat up to ${controlPlane}. If EKS accepts only the control plane's version, give it that: nodes are replaced.`,
        ];
  if (fixStyle === 'iac') {
    return { ...advice(`Set the node group's version to ${next}, with a release of that version, and apply.`), notes };
  }
  return { fix: updateCommand(pool, '--kubernetes-version', next, ...keepTemplate(pool)), fixKind: 'command', notes };
}
