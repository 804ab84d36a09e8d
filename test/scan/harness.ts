import { withDefaults } from '../../lib/config/config';
import type { Settings } from '../../lib/config/settings';
import { scan, type ScanOptions } from '../../lib/scan';
import { Account, accountServices, SAMPLE_DATE, type Nodegroup } from '../sandbox/account';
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

/** The same two, scanning with only these checks unless a test says otherwise. */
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
