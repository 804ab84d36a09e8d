import { AMI_TYPES, lineOf } from '../lib/scan/ami/types';
import { CHECKS } from '../lib/scan/checks';
import { STEP } from '../lib/scan/fixes/steps';

const INTRODUCTION = `Read this page to learn what a finding means, or to choose which checks to run. The deployed scan and
\`patchwatch scan\` run the same checks, and by default they run all of them. For example, this looks only at node images:

\`\`\`sh
patchwatch scan --checks ami-behind,ami-end-of-life,ami-age
\`\`\`

To make such a choice for the deployment, or to change a threshold, use the [configuration](configuration.md#keys).

By default, \`patchwatch scan\` folds most \`info\` findings into one count for each check. Add \`--all\` to see each of them.`;

const NODES = `## Which nodes are seen

Every EC2 instance that carries a cluster's tag is in one of these pools, or has a [note](#notes) that says why not.

| Resource | Found by | Who patches it | What to change |
|---|---|---|---|
| \`nodegroup/NAME\` | EKS, and the instances' group tag or Auto Scaling group | You | The group's release, or its launch template |
| \`karpenter/NODEPOOL\` | The instances' \`karpenter.sh/nodepool\` tag | You | The EC2NodeClass's alias, and the NodePool's \`expireAfter\` |
| \`self-managed/ASG\` | The instances' cluster tag and Auto Scaling group. A node in no group is named by its instance id | You | The launch template |
| \`auto-mode/POOL\` | The cluster's built-in node pools and the instances' tags, or \`custom\` when there are neither | AWS | Nothing, unless \`auto-mode-age\` finds a node too old |
| \`fargate/PROFILE\` | EKS, when \`version-support\` runs | AWS | Nothing. It is only listed in the inventory |

A pool is judged by the oldest image among its instances. That includes the stopped instances of a warm pool, since the
next scale-out starts them. A managed group is also judged by the release that it declares, and by that alone if none of
its instances can be seen. Any other pool is not seen while it is scaled to zero, and its tags are those of its cluster,
together with the tags that all its instances share. Nodes in another account are not seen. The instance tags above have
not been read from real AWS.

### Your own images

EC2 records the image from which each image was built or copied. The scan follows that lineage, through other regions too,
until it reaches one of AWS's EKS images. Every check then goes by that *base*: last week's build on a base from January
is behind since January, and a build on the newest base is current. If your build updates packages, the base overstates
how far behind you are, and an [override](configuration.md) can allow for that. Overrides, snoozes and routes for
\`ami-age\` also match such an image's \`ami-behind\` finding.

If the lineage ends early, for example at a deregistered image, [\`ami-age\`](#ami-age) judges the image by its own age. An
image that is itself deregistered or private is named and dated by the instances that run it, but has no lineage.

### Who owns the group

A direct change is wrong if another tool keeps its own record of a resource, so the fix then goes through that tool.

| Sign | The fix |
|---|---|
| The tag \`aws:cloudformation:stack-name\` or \`aws:cloudformation:stack-id\` | Names the stack, and the value to set in its template |
| A tag that starts with \`alpha.eksctl.io/\`, or a stack whose name starts with \`eksctl-\` | Is \`eksctl upgrade nodegroup\`, or a new group where eksctl cannot change the image |
| The tag \`sigs.k8s.io/cluster-api-provider-aws/cluster/NAME\`, with the value \`owned\` | Names the field to set in Cluster API |
| A self-managed group's launch template has the image \`resolve:ssm:…\` | Leaves the template alone if its parameter is current, and replaces the nodes |

Terraform leaves no sure sign, so set \`fixStyle: iac\` for it.`;

const NOTES = `## Notes

A note says what the scan leaves out, and why. Unlike an unchecked item, it changes no exit code and raises no alert.
Notes appear in every format but CSV.

| \`code\` | Says that |
|---|---|
| \`deleted-cluster\` | Instances carry the tags of an EKS cluster that the region does not have. Nothing patches them, so check them and terminate them |
| \`other-kubernetes\` | The same, but the tags may be those of a cluster that is not EKS |
| \`not-joined\` | Instances have only the cluster's \`kubernetes.io/cluster/\` tag, as a bastion often does |
| \`stopped-instances\` | Instances are stopped, and are in no warm pool |
| \`hybrid-nodes\` | Machines outside AWS may join the cluster |
| \`self-managed-addons\` | EKS does not manage vpc-cni, CoreDNS or kube-proxy, so their versions are not known |
| \`unknown-lineage\` | One of your own images is judged by its age alone |
| \`unnamed-image\` | EC2 cannot name the image of a managed group's instances, so what the group declares stands |
| \`insight-unknown\` | EKS could not evaluate an upgrade insight |
| \`fargate-unread\` | Listing Fargate profiles is denied, as it is in a region without Fargate |
| \`updates-unread\` | The deployed scan has had no time for the updates of a group that is not overdue |
| \`launch-unknown\` | \`update-blocked\` could not judge a group's quota, or one of its subnets is missing |
| \`account-inactive\`, \`account-state-unknown\`, \`region-not-enabled\` | One of [several accounts](cli.md#several-accounts) is not known to be active, or lacks a region |
| \`flaws-unchecked\` | A [feed of flaws](cve.md) could not be read, or all are switched off |
| \`flaws-unknown\` | The feeds cannot speak for some pools, such as those on Windows, or for a flaw in \`cveWatch\` |
| \`flaw-unfixed\` | Some pools have an urgent flaw that no image fixes yet |
| \`missing-grant\`, \`read-failed\` | A read that only adds to a verdict was denied or failed. The note names the action, and what is lost without it |`;

const ORDER = `## The order of fixes

Findings are listed by severity, and then by harm: urgent flaws, images that get no more patches, upgrades that EKS will
soon force, and then the most days behind. An upgrade works only in a certain order, which is not that one. Apply one
cluster's fixes by their \`step\`, lowest first, and then scan again. When an upgrade is due, \`patchwatch scan\` prints that order for you.

| \`step\` | Does | Checks |
|---|---|---|
| ${STEP.repair} | Mends what would make an update fail | \`nodegroup-health\`, \`addon-health\`, \`nodegroup-update-failed\`, \`update-blocked\` |
| ${STEP.patchNodes} | Patches nodes within their minor | \`ami-vulnerable\`, \`ami-behind\`, \`ami-age\`, \`auto-mode-age\`; for Amazon Linux 2, also \`ami-end-of-life\` and \`version-skew\` |
| ${STEP.upgradeNodes} | Moves nodes to the control plane's version | \`version-skew\`, \`ami-end-of-life\` |
| ${STEP.prepare} | Mends what the next version would break | \`insight\`, \`addon-behind\` when the add-on cannot wait |
| ${STEP.controlPlane} | Moves the control plane by one minor | \`version-support\`, \`version-skew\` for nodes that are newer than the control plane |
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
| \`unknown AMI type\`, \`status\` or \`upgrade policy\` | AWS has added a value. Upgrade patchwatch |
| A reason that mentions a proxy, or a limit | See [networks and limits](network.md) |
| \`image ID is gone, or hidden from this account\` | No instance could name it either. The group cannot launch new nodes from a deregistered image, so set a current one in its launch template |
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
    NOTES,
    '## AMI types',
    `These are the SSM parameters that name the recommended release. \`K\` is the pool's Kubernetes version, and the parameter
is read in the pool's region. The AMI type \`CUSTOM\` has no parameter, so its image is looked up in EC2.

We have not read these parameters from real AWS. We are least sure of the two \`NVIDIA_FIPS\` paths, and of the
\`release_version\` key in the value for Windows. If one is wrong, the pool is reported as unchecked.`,
    ['| AMI type | SSM parameter |', '|---|---|', ...AMI_TYPES.map(amiTypeRow)].join('\n'),
  ];
  return `${sections.join('\n\n')}\n`;
}
