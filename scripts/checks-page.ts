import { AMI_TYPES, lineOf } from '../lib/scan/ami/types';
import { CHECKS } from '../lib/scan/checks';
import { STEP } from '../lib/scan/fixes/steps';

const INTRODUCTION = `Read this page to learn what a finding means, or to choose which checks to run. The deployed scan and
\`patchwatch scan\` run the same checks, and by default they run all of them. For example, this looks only at node images:

\`\`\`sh
patchwatch scan --checks ami-behind,ami-end-of-life,ami-age
\`\`\`

To make such a choice for the deployment, or to change a threshold, use the [configuration](configuration.md#keys).`;

const NODES = `## Which nodes are seen

| Resource | Found by | Who patches it | What to change |
|---|---|---|---|
| \`nodegroup/NAME\` | EKS | You | The group's release, or its launch template |
| \`karpenter/NODEPOOL\` | The instances' \`karpenter.sh/nodepool\` tag | You | The EC2NodeClass's alias, and the NodePool's \`expireAfter\` |
| \`self-managed/ASG\` | The instances' cluster tag and Auto Scaling group. A node in no group is named by its instance id | You | The launch template |
| \`auto-mode/POOL\` | The cluster's built-in node pools, or \`custom\` when it has none | AWS | Nothing. It is only listed in the inventory |
| \`fargate/PROFILE\` | EKS, when \`version-support\` runs | AWS | Nothing. It is only listed in the inventory |

A Karpenter or self-managed pool is judged by the oldest image among its running instances, so a pool that is scaled to
zero is not seen. Its tags are those of its cluster, together with the tags that all its instances share. Hybrid nodes, and
nodes in another account, are not seen. The instance tags above have not been read from real AWS.`;

const ORDER = `## The order of fixes

Findings are listed worst first, but an upgrade works only in a certain order. Apply one cluster's fixes by their \`step\`,
lowest first, and then scan again. When an upgrade is due, \`patchwatch scan\` prints that order for you.

| \`step\` | Does | Checks |
|---|---|---|
| ${STEP.repair} | Mends what would make an update fail | \`nodegroup-health\`, \`addon-health\`, \`nodegroup-update-failed\` |
| ${STEP.patchNodes} | Patches nodes within their minor | \`ami-behind\`, \`ami-age\`, \`ami-end-of-life\` for Amazon Linux 2 |
| ${STEP.upgradeNodes} | Moves nodes towards the control plane | \`version-skew\`, \`ami-end-of-life\` |
| ${STEP.prepare} | Mends what the next version would break | \`insight\`, \`addon-behind\` when the add-on cannot wait |
| ${STEP.controlPlane} | Moves the control plane by one minor | \`version-support\` |
| ${STEP.follow} | Lets the rest follow | \`addon-behind\`, \`ami-end-of-life\` for nodes on the control plane's version |`;

const UNCHECKED = `## Unchecked items

Whatever a scan could not judge is listed as unchecked, with the reason, and the scan goes on with the rest. An unchecked
item neither opens nor ends a finding. If a whole list could not be read, the item's resource ends in a star, as in
\`karpenter/*\`. A cluster or node group that is deleted during the scan is simply left out.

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
    INTRODUCTION,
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
    `These are the SSM parameters that name the recommended release. \`K\` is the pool's Kubernetes version, and the parameter
is read in the pool's region. The AMI type \`CUSTOM\` has no parameter, so its image is looked up in EC2.

We have not read these parameters from real AWS. We are least sure of the two \`NVIDIA_FIPS\` paths, and of the
\`release_version\` key in the value for Windows. If one is wrong, the pool is reported as unchecked.`,
    ['| AMI type | SSM parameter |', '|---|---|', ...AMI_TYPES.map(amiTypeRow)].join('\n'),
  ];
  return `${sections.join('\n\n')}\n`;
}
