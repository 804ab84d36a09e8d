/** An EKS whose node groups can be updated, and which moves each update along as a clock advances. */
import type { Request, Service } from '../server';
import { AwsError, jsonCall } from '../wire';
import type { Cluster, Nodegroup, Update } from './cluster';
import type { Account } from './model';
import { accountServices } from './services';

/** How one update goes. */
export interface Course {
  /** In milliseconds. By default ten seconds. */
  takes?: number;
  /** It also lasts until this holds. */
  until?: () => boolean;
  /** By default `Successful`. Any other leaves the group ACTIVE on its old release, as EKS does. */
  status?: string;
  errors?: Update['errors'];
  /** Runs once it has begun, and once it has ended. */
  onStart?: () => void;
  onEnd?: () => void;
}

interface Running {
  group: Nodegroup;
  update: Update;
  to?: string;
  endsAt: number;
  course: Course;
}

export class Updates {
  /** The body of each UpdateNodegroupVersion that arrived, with its `group` as `cluster/name`. */
  readonly requests: Record<string, unknown>[] = [];
  /** Such as `start prod/web` and `Successful prod/web`. */
  readonly history: string[] = [];
  /** By `cluster/name`. Each update takes the next. */
  private courses = new Map<string, Course[]>();
  private running = new Map<string, Running>();
  private tokens = new Map<string, { body: string; update: Update }>();

  constructor(
    private account: Account,
    private now: () => number,
  ) {}

  script(group: string, ...courses: Course[]) {
    this.courses.set(group, courses);
  }

  /** Starts an update as someone else would. Without a release it is a change of configuration. */
  begin(cluster: Cluster, name: string, to?: string) {
    const [key, group] = [`${cluster.name}/${name}`, cluster.nodegroups.get(name)!];
    const course = this.courses.get(key)?.shift() ?? {};
    const update = cluster.addUpdate(name, {
      createdAt: new Date(this.now()).toISOString(),
      type: to ? 'VersionUpdate' : 'ConfigUpdate',
      status: 'InProgress',
    });
    group.status = 'UPDATING';
    this.running.set(key, { group, update, to, course, endsAt: this.now() + (course.takes ?? 10_000) });
    this.history.push(`start ${key}`);
    course.onStart?.();
    return update;
  }

  /** Ends the updates whose time has come. Every call to AWS does this first. */
  settle() {
    for (const [key, { group, update, to, endsAt, course }] of this.running) {
      if (this.now() < endsAt || course.until?.() === false) continue;
      const { status = 'Successful', errors = [] } = course;
      this.running.delete(key);
      Object.assign(update, { status, errors });
      group.status = 'ACTIVE';
      if (status === 'Successful' && to) group.releaseVersion = to;
      this.history.push(`${status} ${key}`);
      course.onEnd?.();
    }
  }

  /** Like EKS, it takes an older release, and lets several groups of a cluster update at once. */
  private updateVersion({ region, body }: Request, clusterName: string, name: string) {
    const input = JSON.parse(body.toString());
    this.requests.push({ group: `${clusterName}/${name}`, ...input });
    const cluster = this.account.region(region).clusters.get(clusterName);
    const group = cluster?.nodegroups.get(name);
    if (!group) throw new AwsError(404, 'ResourceNotFoundException', `No node group found for name: ${name}.`);
    const invalid = (message: string) => new AwsError(400, 'InvalidParameterException', message);

    const earlier = this.tokens.get(input.clientRequestToken);
    if (earlier && earlier.body !== `${clusterName}/${name} ${body}`) throw invalid('The token was used before.');
    if (earlier) return earlier.update;
    if (this.running.has(`${clusterName}/${name}`)) {
      throw new AwsError(409, 'ResourceInUseException', 'Nodegroup already has an update in progress.');
    }
    const { version = cluster.version, releaseVersion, launchTemplate } = input;
    if (launchTemplate?.id && launchTemplate.name) throw invalid('Give the launch template an id or a name.');
    if (!group.amiType.startsWith('BOTTLEROCKET') && !releaseVersion.startsWith(`${version}.`)) {
      throw invalid(`Requested release version ${releaseVersion} is not valid for kubernetes version ${version}.`);
    }
    const update = this.begin(cluster, name, releaseVersion);
    this.tokens.set(input.clientRequestToken, { body: `${clusterName}/${name} ${body}`, update });
    return update;
  }

  /** Serve these in place of `accountServices`. */
  services(): Record<string, Service> {
    const plain = accountServices(this.account);
    const eks: Service = (request) => {
      const [, cluster, name] =
        /^\/clusters\/(.+)\/node-groups\/(.+)\/update-version$/.exec(request.url.pathname) ?? [];
      if (!name || request.method !== 'POST') return plain.eks(request);
      const arn = `arn:aws:eks:${request.region}:${this.account.id}:nodegroup/${cluster}/${name}/id`;
      return jsonCall('eks:UpdateNodegroupVersion', [arn], () => {
        const { id, type, status, createdAt } = this.updateVersion(request, cluster, name);
        return { update: { id, type, status, createdAt: Date.parse(createdAt) / 1000 } };
      });
    };
    const settled =
      (service: Service): Service =>
      (request) => {
        this.settle();
        return service(request);
      };
    return Object.fromEntries(Object.entries({ ...plain, eks }).map(([name, service]) => [name, settled(service)]));
  }
}
