import { withDefaults } from '../../lib/config/config';
import type { Settings } from '../../lib/config/settings';
import { scan, type ScanOptions } from '../../lib/scan';
import { Account, accountServices, SAMPLE_DATE, type Image, type Nodegroup } from '../sandbox/account';
import { stayOnLoopback } from '../sandbox/env';
import { serve, type Server } from '../sandbox/server';

export const REGION = 'eu-west-1';
export const WEB = `111122223333/${REGION}/prod/nodegroup/web`;

const servers: Server[] = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

/** Serves an account for one test, and scans it through the real SDK clients. */
export async function start(account = new Account().publishUpTo(SAMPLE_DATE)) {
  const server = await serve(accountServices(account));
  servers.push(server);
  stayOnLoopback(server.url);
  return {
    account,
    server,
    region: account.region(REGION),
    count: (action: string) => server.calls.filter((call) => call.action === action).length,
    async scan({ settings, ...options }: Partial<ScanOptions> & { settings?: Settings } = {}) {
      const result = await scan({ config: withDefaults(settings), regions: [REGION], now: SAMPLE_DATE, ...options });
      return { ...result, ...result.report };
    },
  };
}

/** The same, with one group: prod/web on Kubernetes 1.35, by default 88 days behind. */
export async function startWithGroup(fields: Partial<Nodegroup> = {}) {
  const world = await start();
  const cluster = world.region.addCluster('prod');
  return { ...world, cluster, group: cluster.addNodegroup('web', { releaseVersion: '1.35.3-20260415', ...fields }) };
}

export const [JANUARY, APRIL, NEWEST] = ['1.35.0-20260114', '1.35.3-20260415', '1.35.6-20260714'];

/** The same, with that group on the recommended release, and ways to name and to build images. */
export async function startCurrent(fields: Partial<Nodegroup> = {}) {
  const world = await startWithGroup({ releaseVersion: NEWEST, ...fields });
  const { region } = world;
  return {
    ...world,
    image: (releaseVersion: string, amiType = 'AL2023_x86_64_STANDARD') =>
      region.imageId({ amiType, kubernetesVersion: releaseVersion.slice(0, 4), releaseVersion }),
    /** An image of the account's own, by default from last week. */
    bake: (name: string, source?: string, more: Partial<Image> = {}) =>
      region.addImage({ name, createdAt: '2026-07-13T00:00:00Z', source: source ? { id: source } : undefined, ...more })
        .id,
    /** Makes the group's launch template set an image. */
    pin: (releaseVersion: string) =>
      Object.assign(world.group, {
        amiType: 'CUSTOM',
        releaseVersion,
        launchTemplate: { id: 'lt-0abc', version: '7' },
      }),
  };
}

/** The first two, scanning with only these checks unless a test says otherwise. */
export function only(...checks: string[]) {
  const narrow = <W extends Awaited<ReturnType<typeof start>>>(world: W): W => ({
    ...world,
    scan: (options) => world.scan({ checks, ...options }),
  });
  return {
    start: async (account?: Account) => narrow(await start(account)),
    startWithGroup: async (fields?: Partial<Nodegroup>) => narrow(await startWithGroup(fields)),
  };
}

export const AMI_CHECKS = ['ami-behind', 'ami-ahead', 'ami-end-of-life', 'ami-age'];
