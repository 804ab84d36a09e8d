import { addonCatalogue } from './addons';
import { Cluster, type Instance } from './cluster';
import { imageIdOf, publicationOf, RELEASES, type AmiRelease } from './releases';

export interface Image {
  id: string;
  name: string;
  owner: string;
  ownerAlias?: string;
  createdAt: string;
  deprecated?: boolean;
  /** The image that it was built or copied from. */
  source?: { id: string; region?: string };
  /** Deregistered or made private, so that only its instances name it. */
  withdrawn?: boolean;
}

export interface TemplateData {
  keyName?: string;
  imageId?: string;
  instanceType?: string;
}

export class Region {
  /** A disabled opt-in region rejects every call. */
  enabled = true;
  /** It exists only to show other accounts what AWS has published there. */
  borrowed = false;
  clusters = new Map<string, Cluster>();
  images = new Map<string, Image>();
  /** By id, then by version number. One with no version is deleted. */
  launchTemplates = new Map<string, Record<string, TemplateData>>();
  subnets = new Map<string, { zone: string; free: number; ipv6Native?: boolean }>();
  /** Applied vCPU quotas by code. Any other has plenty of room. */
  quotas = new Map<string, number>();
  /** Instances of no cluster. */
  otherInstances: Instance[] = [];
  /** Clusters that EKS no longer lists, though EC2 lists their instances. */
  deletedClusters: Cluster[] = [];
  parameters = new Map<string, { value: string; type: 'String' | 'SecureString' }>();

  constructor(
    readonly name: string,
    private readonly accountId: string,
  ) {}

  addCluster(
    name: string,
    fields: Partial<
      Pick<Cluster, 'status' | 'createdAt' | 'version' | 'tags' | 'supportType' | 'autoMode' | 'hybrid'>
    > = {},
  ) {
    const cluster = Object.assign(new Cluster(name), fields);
    this.clusters.set(name, cluster);
    return cluster;
  }

  /** Deletes a cluster and its managed groups, and leaves its other instances running. */
  deleteCluster(name: string) {
    const cluster = this.clusters.get(name)!;
    cluster.nodegroups.clear();
    this.deletedClusters.push(cluster);
    this.clusters.delete(name);
  }

  /** By default the account's own. */
  addImage(fields: Pick<Image, 'name' | 'createdAt'> & Partial<Image>) {
    const owner = fields.owner ?? this.accountId;
    const image: Image = { id: imageIdOf(this.name, `${owner}/${fields.name}`), owner, ...fields };
    this.images.set(image.id, image);
    return image;
  }

  putSecureString(name: string, value: string) {
    this.parameters.set(name, { value, type: 'SecureString' });
  }

  /** Makes SSM recommend a release, and EC2 list its image. */
  publish(release: AmiRelease) {
    const { id, name, owner, parameters } = publicationOf(release, this.name);
    for (const key in parameters) this.parameters.set(key, { value: parameters[key], type: 'String' });
    const image: Image = { id, name, owner, ownerAlias: 'amazon', createdAt: `${release.date}T00:00:00.000Z` };
    this.images.set(id, image);
    return image;
  }

  /** The id of an AWS image here, to set in a launch template. */
  imageId(release: Omit<AmiRelease, 'date'>) {
    return publicationOf({ ...release, date: '' }, this.name).id;
  }
}

const dayOf = (date: Date | string) => new Date(date).toISOString().slice(0, 10);

export class Account {
  regions = new Map<string, Region>();
  addonCatalogue: ReturnType<typeof addonCatalogue>;
  /** Allowed AMIs: which images of other owners the account can see. */
  allowsImage?: (image: Image) => boolean;
  /** The day that the version calendar answers for, as YYYY-MM-DD. `publishUpTo` sets it. */
  today = '2026-07-20';
  /** What has been published, in order, so that a region added later has it too. */
  private published = new Set<AmiRelease>();
  private rolledBackTo?: string;

  /** `publisher` is the account whose releases, add-ons and calendar this one sees, in place of its own. */
  constructor(
    readonly id = '111122223333',
    readonly publisher?: Account,
  ) {
    this.addonCatalogue = publisher?.addonCatalogue ?? addonCatalogue();
  }

  /** Where the account finds AWS's parameters and images for a region. */
  publicRegion(name: string): Region {
    const { publisher } = this;
    if (!publisher) return this.region(name);
    return publisher.regions.get(name) ?? Object.assign(publisher.region(name), { borrowed: true });
  }

  /** A region of the account, made on first use. */
  region(name: string) {
    let region = this.regions.get(name);
    if (!region) {
      this.regions.set(name, (region = new Region(name, this.id)));
      for (const release of this.published) region.publish(release);
      if (this.rolledBackTo) this.recommend(region, this.rolledBackTo);
    }
    region.borrowed = false;
    return region;
  }

  /** Publishes a release in every region. Publish the oldest first. */
  publish(release: AmiRelease) {
    this.published.add(release);
    for (const region of this.regions.values()) region.publish(release);
  }

  /** Makes SSM and EC2 show the real Amazon Linux history as of a day, earlier or later, and ends a rollback. */
  publishUpTo(date: Date | string) {
    const today = (this.today = dayOf(date));
    const future = RELEASES.filter((release) => release.date > today && this.published.delete(release));
    for (const region of this.regions.values()) {
      for (const release of future) {
        const { id, parameters } = publicationOf(release, region.name);
        region.images.delete(id);
        for (const name of Object.keys(parameters)) region.parameters.delete(name);
      }
      if (future.length > 0 || this.rolledBackTo) this.recommend(region, today);
    }
    this.rolledBackTo = undefined;
    for (const release of RELEASES) if (release.date <= today && !this.published.has(release)) this.publish(release);
    return this;
  }

  /** Makes SSM recommend what it did on an earlier day, until the next `publishUpTo`. The newer images stay. */
  rollBackTo(date: Date | string) {
    this.rolledBackTo = dayOf(date);
    for (const region of this.regions.values()) this.recommend(region, this.rolledBackTo);
  }

  private recommend(region: Region, day: string) {
    const newest = new Map<string, AmiRelease>();
    for (const release of this.published) {
      if (release.date <= day) newest.set(`${release.amiType}/${release.kubernetesVersion}`, release);
    }
    for (const release of newest.values()) region.publish(release);
  }
}
