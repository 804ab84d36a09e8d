import { withDefaults } from '../../../lib/config/config';
import type { Settings } from '../../../lib/config/settings';
import { Account, Organization, SAMPLE_DATE, type Member } from '../../sandbox/account';
import { stayOnLoopback } from '../../sandbox/env';
import { serve, type Server } from '../../sandbox/server';

export const REGION = 'eu-west-1';
export const [HOME, A, B] = ['111122223333', '222233334444', '333344445555'];

const servers: Server[] = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

/** An organization in which each of these accounts has prod/web, 88 days behind. */
export async function startOrganization(...ids: string[]) {
  const organization = new Organization(new Account().publishUpTo(SAMPLE_DATE));
  const add = (id: string, fields?: Partial<Member>) => {
    const account = id === HOME ? organization.home : organization.add(id, fields);
    const cluster = account.region(REGION).addCluster('prod');
    return { account, cluster, group: cluster.addNodegroup('web', { releaseVersion: '1.35.3-20260415' }) };
  };
  for (const id of ids) add(id);
  const server = await serve(organization.services());
  servers.push(server);
  stayOnLoopback(server.url);
  return {
    organization,
    server,
    add,
    count: (action: string) => server.calls.filter((call) => call.action === action).length,
  };
}

export function optionsWith(settings: Settings = {}) {
  return { config: withDefaults(settings), regions: [REGION], now: SAMPLE_DATE, caller: HOME, checks: ['ami-behind'] };
}
