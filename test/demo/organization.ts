import { HOUR, MINUTE } from '../../lib/model/time';
import { deploy } from '../sandbox';
import { Account, Organization, SAMPLE_DATE } from '../sandbox/account';
import { draw, style } from './terminal';

const [OLD, NEWEST] = ['1.35.3-20260415', '1.35.6-20260714'];

/** One deployment for three accounts whose clusters share a name, with a route that pages. */
export async function organizationDemo() {
  const organization = new Organization(new Account().publishUpTo(SAMPLE_DATE));
  const web = (account: Account, releaseVersion: string) =>
    account.region('eu-west-1').addCluster('main').addNodegroup('web', { releaseVersion });
  const late = web(organization.add('222222222222', { name: 'shop-prod' }), OLD);
  web(organization.add('333333333333', { name: 'shop-dev' }), NEWEST);
  web(organization.add('444444444444', { name: 'research', role: undefined }), NEWEST);
  const pager = { name: 'pager', type: 'pagerduty', parameter: '/patchwatch/pagerduty' } as const;
  const sandbox = await deploy({
    organization,
    settings: {
      accounts: 'all',
      accountName: 'acme-platform',
      accountConcurrency: 1,
      checks: ['ami-behind'],
      alarmEmail: 'ops@example.com',
      criticalAgeAlarm: false,
      routes: [{ ...pager, match: { severity: 'critical' }, continue: true }],
    },
  });

  async function show(step: string, status: string) {
    await sandbox.advance(MINUTE);
    console.log(`\n${style('bold', step)}\n`);
    const [messages, { incidents }] = [sandbox.slack.take(), sandbox.pagerduty];
    for (const message of messages) console.log(draw(message));
    for (const incident of incidents) console.log(`\nPagerDuty, ${incident.status}: ${incident.summary}`);
    if (messages.length !== 1 || incidents.map((incident) => incident.status).join() !== status) {
      throw new Error(`One message and one ${status} incident should have come`);
    }
  }

  await show('Another deployment watches a whole organization. One account lacks the member role.', 'triggered');

  late.releaseVersion = NEWEST;
  organization.member('444444444444').role = 'PatchWatchRead';
  await sandbox.jump(HOUR);
  await sandbox.scan();
  await show('The pool is patched and the role is created.', 'resolved');
}
