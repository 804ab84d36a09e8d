import { createHash } from 'node:crypto';

export type Tags = Record<string, string>;

/** A health issue, or an error of an update. */
interface Issue {
  code: string;
  message: string;
  resourceIds?: string[];
}

export interface Update {
  id: string;
  type: string;
  status: 'InProgress' | 'Failed' | 'Cancelled' | 'Successful';
  createdAt: string;
  errors: Issue[];
}

export interface Nodegroup {
  name: string;
  status: string;
  createdAt?: string;
  version: string;
  amiType: string;
  releaseVersion?: string;
  launchTemplate?: { id: string; version: string };
  remoteAccess?: { ec2SshKey: string; sourceSecurityGroups?: string[] };
  /** EC2 lists this many instances for it, on the image that it declares. */
  nodes: number;
  /** Those instances are spread over these, in turn. */
  subnets?: string[];
  instanceTypes?: string[];
  capacityType?: string;
  labels?: Tags;
  updateConfig?: { maxUnavailable?: number; maxUnavailablePercentage?: number; updateStrategy?: string };
  issues: Issue[];
  updates: Update[];
  tags: Tags;
}

export interface Addon {
  name: string;
  version: string;
  status: string;
  issues: Issue[];
  serviceAccountRoleArn?: string;
  configurationValues?: string;
  tags: Tags;
}

export interface Insight {
  name: string;
  category: string;
  status: 'PASSING' | 'WARNING' | 'ERROR' | 'UNKNOWN';
  reason: string;
  recommendation: string;
  /** Kubernetes resource URIs. */
  resources: string[];
}

export interface Instance {
  id?: string;
  imageId?: string;
  launchedAt?: string;
  state?: string;
  keyName?: string;
  type?: string;
  zone?: string;
  lifecycle?: string;
  /** AWS operates it, as in Auto Mode. */
  managed?: boolean;
  tags: Tags;
}

export function uuidOf(text: string) {
  const hex = createHash('md5').update(text).digest('hex');
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export class Cluster {
  status = 'ACTIVE';
  createdAt?: string;
  version = '1.35';
  supportType: 'STANDARD' | 'EXTENDED' = 'EXTENDED';
  /** The built-in node pools, when Auto Mode is on. */
  autoMode?: string[];
  hybrid = false;
  ipFamily = 'ipv4';
  tags: Tags = {};
  nodegroups = new Map<string, Nodegroup>();
  addons = new Map<string, Addon>();
  insights: Insight[] = [];
  fargateProfiles: string[] = [];
  /** Besides those that each managed group's `nodes` counts. */
  instances: Instance[] = [];

  constructor(readonly name: string) {}

  /** By default an AL2023 group on the cluster's version. Change the result to patch it. */
  addNodegroup(name: string, fields: Partial<Nodegroup> = {}) {
    const defaults = { status: 'ACTIVE', amiType: 'AL2023_x86_64_STANDARD', version: this.version, nodes: 3, tags: {} };
    const group: Nodegroup = { name, ...defaults, issues: [], updates: [], ...fields };
    this.nodegroups.set(name, group);
    return group;
  }

  /** By default a version update that succeeded. */
  addUpdate(nodegroup: string, fields: Pick<Update, 'createdAt'> & Partial<Update>) {
    const { updates } = this.nodegroups.get(nodegroup)!;
    const id = uuidOf(`${this.name}/${nodegroup}/${updates.length}/${fields.createdAt}`);
    const update: Update = { id, type: 'VersionUpdate', status: 'Successful', errors: [], ...fields };
    updates.push(update);
    return update;
  }

  addAddon(name: string, version: string, fields: Partial<Addon> = {}) {
    const addon: Addon = { name, version, status: 'ACTIVE', issues: [], tags: {}, ...fields };
    this.addons.set(name, addon);
    return addon;
  }

  addInsight(name: string, status: Insight['status'], fields: Partial<Insight> = {}) {
    const defaults = { category: 'UPGRADE_READINESS', reason: '', recommendation: '', resources: [] };
    const insight: Insight = { name, status, ...defaults, ...fields };
    this.insights.push(insight);
    return insight;
  }

  /** An instance that has joined the cluster. */
  addInstance(imageId: string | undefined, { tags, ...fields }: Partial<Instance> = {}) {
    const joined = { 'aws:eks:cluster-name': this.name, [`kubernetes.io/cluster/${this.name}`]: 'owned' };
    const instance: Instance = { imageId, ...fields, tags: { ...joined, ...tags } };
    this.instances.push(instance);
    return instance;
  }

  /** A further instance of a managed group, on an image of its own. */
  addManagedNode(nodegroup: string, imageId: string, tags: Tags = {}) {
    return this.addInstance(imageId, { tags: { 'eks:nodegroup-name': nodegroup, ...tags } });
  }

  addAutoModeNode(nodePool: string, launchedAt: string) {
    return this.addInstance('ami-0a', {
      managed: true,
      launchedAt,
      tags: { 'eks:kubernetes-node-pool-name': nodePool },
    });
  }

  addKarpenterNode(nodePool: string, imageId: string, tags: Tags = {}) {
    const own = { 'karpenter.sh/nodepool': nodePool, 'karpenter.k8s.aws/ec2nodeclass': 'default' };
    return this.addInstance(imageId, { tags: { ...own, 'eks:eks-cluster-name': this.name, ...tags } });
  }

  addSelfManagedNode(autoScalingGroup: string, imageId: string, tags: Tags = {}) {
    const own = { 'aws:autoscaling:groupName': autoScalingGroup, 'aws:ec2launchtemplate:id': 'lt-0a1b2c3d4e5f60718' };
    return this.addInstance(imageId, { tags: { ...own, ...tags } });
  }
}
