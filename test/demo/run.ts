import { elapsed, MINUTE } from '../../lib/model/time';
import { closeSandboxes, deploy, healthDetail } from '../sandbox';
import { SAMPLE_REGIONS } from '../sandbox/account';
import { attachKube } from '../sandbox/clusters';
import { stayOnLoopback } from '../sandbox/env';
import { eveOfRelease, RELEASE_DAY } from '../sandbox/eve';
import { serveFlawFeeds, type FlawServer } from '../sandbox/flaw-feeds';
import { node, pdb, pdbStatus, workload } from '../sandbox/kube-objects';
import { patchwatch } from './cli';
import { organizationDemo } from './organization';
import { rolloutDemo } from './rollout';
import { draw, style } from './terminal';

const NODE = 'ip-10-0-1-23.eu-west-1.compute.internal';
const PROD = [
  node(NODE),
  node('ip-10-0-2-45.eu-west-1.compute.internal', { group: 'system' }),
  ...workload('api', { on: [NODE] }),
  pdb('api', { minAvailable: 1 }, { status: pdbStatus(1, 1, 1) }),
];

/** Made up, as is every advisory here. */
const FLAW = 'CVE-2026-99001';
const ROUTINE = Array.from({ length: 11 }, (_, i) => `CVE-2026-${99002 + i}`);
const NEWEST = '1.35.6-20260714';

async function demo(json: boolean, feeds: FlawServer) {
  const say = (text: string) => json || console.log(text);
  say(
    'The deployed bundles, on a sample fleet and the real EKS AMI history. AWS, Kubernetes, Slack and PagerDuty are local stand-ins, and the advisories are made up.',
  );

  const { account, now } = eveOfRelease();
  const settings = {
    regions: SAMPLE_REGIONS,
    accountName: 'acme-prod',
    alarmEmail: 'ops@example.com',
    drainPreflight: { clusters: ['prod'] },
  };
  const prepare = (sandbox) => attachKube(sandbox, 'eu-west-1', 'prod', { objects: PROD });
  feeds.kernelFlaw([FLAW, ...ROUTINE], NEWEST.slice(-8)).bottlerocketFlaw('CVE-2026-99100', '1.50.0');
  feeds.kernelFlaw(['CVE-2026-99050', 'CVE-2026-99051', 'CVE-2026-99052'], '20260625');
  feeds.exploit('CVE-2021-99000', '2021-11-03');
  const sandbox = await deploy({ settings, account, now, prepare, feeds });
  const update = (cluster: string, group: string) =>
    (account.region('eu-west-1').clusters.get(cluster)!.nodegroups.get(group)!.releaseVersion = NEWEST);

  const until = (time: string) => sandbox.advance(elapsed(sandbox.now, time));

  async function show(step: string, expected = 1) {
    const at = sandbox.now.toISOString().slice(0, 16).replace('T', ' ');
    await sandbox.advance(15 * MINUTE);
    const messages = sandbox.slack.take();
    say(`\n${style('bold', `${at} UTC  ${step}`)}\n`);
    for (const message of messages) console.log(json ? JSON.stringify(message.payload) : draw(message));
    if (messages.length === 0) say(style('dim', '(no message)'));
    if (messages.length !== expected) {
      throw new Error(`The webhook received ${messages.length} messages where ${expected} should have come`);
    }
  }

  await show('The stack is deployed, and scans the fleet.');

  await until(`${RELEASE_DAY}T02:05:00Z`);
  account.publishUpTo(RELEASE_DAY);
  await sandbox.publishAmiTopic('A new Amazon EKS optimized AMI is available.');
  await show('AWS publishes an AMI, and the public topic says so.');

  await until(`${RELEASE_DAY}T03:30:00Z`);
  const notice = { region: 'us-east-1', clusters: ['reports'], version: '1.33', deadline: '2026-07-29' };
  await sandbox.healthEvent('us-east-1', healthDetail(notice));
  await show('AWS Health sends a notice in another region.');

  await until(`${RELEASE_DAY}T05:00:00Z`);
  await show('A scheduled scan finds nothing that the channel has not been told.', 0);

  update('prod', 'web');
  update('staging', 'web');
  update('staging', 'batch');
  await until(`${RELEASE_DAY}T11:00:00Z`);
  await show('prod / web has been updated, and the next scan sees it.');

  await until('2026-07-18T09:00:00Z');
  feeds.exploit(FLAW, '2026-07-18');
  await until('2026-07-18T11:00:00Z');
  await show('CISA lists a kernel flaw as exploited. prod / system is only four days behind its fix.');

  say(`\n${style('bold', `$ patchwatch cve ${FLAW}`)}\n`);
  if (!json)
    say(
      await patchwatch(['cve', FLAW], {
        account,
        now: sandbox.now,
        settings: { ...settings, feeds: feeds.urls },
        offline: false,
        exit: 1,
      }),
    );

  update('prod', 'system');
  await until('2026-07-18T17:00:00Z');
  await show('prod / system has been patched.');

  if (!json) await organizationDemo();
  if (!json) await rolloutDemo();
}

const options = process.argv.slice(2);
if (options.some((option) => option !== '--json')) {
  console.error('Usage: npm run demo [-- --json]');
  process.exit(2);
}
stayOnLoopback();
void serveFlawFeeds().then((feeds) =>
  demo(options.includes('--json'), feeds).finally(() => Promise.all([closeSandboxes(), feeds.close()])),
);
