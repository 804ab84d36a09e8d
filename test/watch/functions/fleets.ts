import { deploy } from '../../sandbox';
import { Account, SAMPLE_DATE } from '../../sandbox/account';

export const OLD = '1.35.3-20260415';
export const NEWEST = '1.35.6-20260714';
export const PAYMENTS = {
  name: 'payments',
  match: { tags: { team: 'payments' } },
  webhookParameter: '/slack/payments',
};

/** A deployment on one up-to-date cluster, with its first digest already read. */
export async function quietDeployment(settings = {}, options = {}) {
  const account = new Account().publishUpTo(SAMPLE_DATE);
  const prod = account.region('eu-west-1').addCluster('prod');
  prod.addNodegroup('system', { releaseVersion: NEWEST });
  const sandbox = await deploy({
    account,
    settings: { checks: ['ami-behind'], alarmEmail: 'ops@example.com', criticalAgeAlarm: false, ...settings },
    ...options,
  });
  sandbox.slack.take();
  return {
    sandbox,
    prod,
    fallBehind: (name, tags = {}) => prod.addNodegroup(name, { releaseVersion: OLD, tags }),
    /** The messages since the last call, without the copies of alarms. */
    alerts: () => sandbox.slack.take().filter(({ text }) => !text.includes('patchwatch needs attention')),
  };
}
