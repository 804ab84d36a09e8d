import { AMI_TYPES, lineOf } from '../lib/scan/ami/types';
import { CHECKS } from '../lib/scan/checks';
import { STEP } from '../lib/scan/fixes/steps';

const NODES = `## Which nodes are seen

| Resource | Found by | Who patches it | The lever |
|---|---|---|---|
| \`nodegroup/NAME\` | EKS | You | The group's release, or its launch template |
| \`karpenter/NODEPOOL\` | The instances' \`karpenter.sh/nodepool\` tag | You | The EC2NodeClass's alias, and the NodePool's \`expireAfter\` |
| \`self-managed/ASG\` | The instances' cluster tag and Auto Scaling group. A node in no group is named by its instance id | You | The launch template |
| \`auto-mode/POOL\` | The cluster's built-in node pools, or \`custom\` when it has none | AWS | None: it is only in the inventory |
| \`fargate/PROFILE\` | EKS, when \`version-support\` runs | AWS | None: it is only in the inventory |

A pool is as old as the oldest image among its running instances, so one that is scaled to zero is not seen. The tags that
all its instances share are laid over its cluster's. Instances of managed groups and of Auto Mode are never counted as a
pool. Hybrid nodes, and nodes in another account, are not seen. The tags have not been read from real AWS.`;

const ORDER = `## The order of fixes

Apply one cluster's fixes by their \`step\`, lowest first, then scan again. The table prints that order when an upgrade is due.

| \`step\` | Does | Checks |
|---|---|---|
| ${STEP.repair} | Mends what would make an update fail | \`nodegroup-health\`, \`addon-health\`, \`nodegroup-update-failed\` |
| ${STEP.patchNodes} | Patches nodes within their minor | \`ami-behind\`, \`ami-age\`, \`ami-end-of-life\` for Amazon Linux 2 |
| ${STEP.upgradeNodes} | Moves nodes towards the control plane | \`version-skew\`, \`ami-end-of-life\` |
| ${STEP.prepare} | Mends what the next version would break | \`insight\`, \`addon-behind\` when the add-on cannot wait |
| ${STEP.controlPlane} | Moves the control plane by one minor | \`version-support\` |
| ${STEP.follow} | Lets the rest follow | \`addon-behind\`, \`ami-end-of-life\` for nodes on the control plane's version |`;

const UNCHECKED = `## Unchecked items

What could not be judged is listed as unchecked, with the reason, and hides nothing else. An unchecked item can neither
open nor resolve an alert. A cluster or node group that is deleted during the scan is left out. When a listing fails,
the item's resource is its kind and a star, such as \`karpenter/*\`.

| Reason | What to do |
|---|---|
| \`ACTION is denied\` | Allow that IAM action: see [permissions](permissions.md). While a cluster cannot be described its tags are unknown, so its findings are shown but raise no alert |
| \`ACTION was throttled\`, \`timed out\`, \`failed with a server error\` or \`could not reach AWS\` | The call was retried. Wait for the next scan, or check the network |
| \`the region is not enabled, or does not accept these credentials\` | Enable the region, or take it out of \`regions\` |
| \`SSM has no parameter NAME\` | AWS publishes no such image in that region. Check the group by hand, then snooze it |
| \`unknown AMI type TYPE\` | Upgrade patchwatch |
| \`image ID is gone, or hidden from this account\` | The group cannot launch new nodes from a deregistered image. Set a current one in its launch template |
| \`the image does not name its Kubernetes version\` | Put the version in your images' names, or snooze \`version-skew\` for the pool |
| \`no scan has had time to read the update history for 24 hours\` | Lower \`scanEveryHours\`, or look for what else uses the account's EKS rate limit |
| \`the scan stopped before this was read\` | The scan ran out of time or was interrupted |`;

function amiTypeRow(amiType: string): string {
  return `| \`${amiType}\` | \`${lineOf({ amiType, kubernetesVersion: 'K' })?.releaseParameter ?? ''}\` |`;
}

/** The text of docs/checks.md. */
export function checksPage(): string {
  const sections = [
    '<!-- Generated from lib/scan/checks by `npm run docs`. -->',
    '# Checks',
    'The comparator and `patchwatch scan` run the same checks. The thresholds are set in the [configuration](configuration.md).',
    [
      '| Check | Finds | Severity |',
      '|---|---|---|',
      ...CHECKS.map(({ id, docs }) => `| [\`${id}\`](#${id}) | ${docs.finds} | ${docs.severity} |`),
    ].join('\n'),
    ...CHECKS.map(({ id, docs }) => `## ${id}\n\n${docs.details}`),
    NODES,
    ORDER,
    UNCHECKED,
    '## AMI types',
    `\`K\` is the node group's Kubernetes version, and the parameter is read in the group's region. \`CUSTOM\` has none: its
image is looked up in EC2. The paths and formats have not been read from real AWS. The least certain are the two
\`NVIDIA_FIPS\` paths and the \`release_version\` key in the Windows value; a wrong guess there leaves a group unchecked.`,
    ['| AMI type | SSM parameter |', '|---|---|', ...AMI_TYPES.map(amiTypeRow)].join('\n'),
  ];
  return `${sections.join('\n\n')}\n`;
}
