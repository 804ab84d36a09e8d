import { ACCOUNTS, EVERY, REGIONS } from './world';

const SETTINGS = {
  regions: REGIONS,
  checks: ['ami-behind', 'ami-ahead', 'ami-end-of-life', 'ami-age'],
  scanEveryHours: 24,
  alarmEmail: 'ops@example.com',
};

export const MAILING_LIST = 'apac@example.com';

/** The deployments that the soak can run. `routesOf` says who should hear of a place, without the product's matching. */
export const FORMS = {
  single: { settings: SETTINGS, accounts: ACCOUNTS.slice(0, 1), routesOf: () => ['default'] },
  organization: {
    settings: {
      ...SETTINGS,
      accounts: 'all',
      accountConcurrency: 1,
      routes: [
        // The sandbox gives this route a loopback endpoint.
        { name: 'pager', type: 'pagerduty', parameter: '/pager', match: { severity: 'critical' }, continue: true },
        {
          name: 'hook',
          type: 'webhook',
          parameter: '/hook',
          signingSecret: 'hook',
          match: { account: ACCOUNTS[1] },
          continue: true,
        },
        { name: 'teams', type: 'teams', secret: 'teams', match: { region: REGIONS[1] } },
        { name: 'mail', type: 'email', address: MAILING_LIST, match: { region: REGIONS[2] } },
      ],
    },
    accounts: ACCOUNTS,
    pages: true,
    routesOf: ({ account, region }) => [
      ...(account === ACCOUNTS[1] ? ['hook'] : []),
      { [REGIONS[0]]: 'default', [REGIONS[1]]: 'teams', [REGIONS[2]]: 'mail', [EVERY]: 'default' }[region],
    ],
  },
};
