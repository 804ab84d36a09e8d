import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CfnParameter, Duration, Stack } from 'aws-cdk-lib';
import { Key } from 'aws-cdk-lib/aws-kms';
import { HealthForwarderStack, PatchWatch } from '../../lib';
import { CONFIG_FILE } from '../../lib/model/deployment';
import { newApp, synthConstruct, text } from './synth';

const app = newApp();
const stack = new Stack(app, 'Platform');
const key = new Key(stack, 'Key');
const token = new CfnParameter(stack, 'Given').valueAsString;
const cyclic = {};
cyclic.self = cyclic;
const cyclicList = [];
cyclicList.push(cyclicList);

let ids = 0;
const watch = (props) => () => new PatchWatch(stack, `Watch${++ids}`, props);
const forwarder = (props) => () => new HealthForwarderStack(app, `Forwarder${++ids}`, props);
const snooze = (match) => ({ snoozes: [{ match, until: '2027-01-01', reason: 'Soon' }] });

test('cveWatch is checked inside its entries, as a file is', () => {
  const entry = (fixedIn) => watch({ cveWatch: ['cve-2026-0001', { id: 'CVE-2026-0002', fixedIn }] });
  expect(entry([20260505, 'v1.57.0'])).not.toThrow();
  expect(entry(1.57)).toThrow(/^cveWatch\[1\].fixedIn is "1.57". Use a release/);
  expect(entry([token])).toThrow('cveWatch.1.fixedIn.0 is a CDK token');
  for (const value of [key, cyclic, cyclicList]) expect(entry(value)).toThrow(/^cveWatch\[1\].fixedIn.*Use a release/);
});

test.each(Object.entries({ construct: key, cyclic, cyclicList, function: () => 1, token, bigint: 1n }))(
  'an unknown prop that holds a %s is named, with the nearest name and every choice',
  (_, value) => {
    expect(watch({ kmsKey: value })).toThrow(
      /^kmsKey is not a setting\. Did you mean encryptionKey\? Use one of regions, .*, encryptionKey\.$/,
    );
    expect(watch({ slack: { secret: value } })).toThrow(
      'slack.secret is not a setting. Did you mean webhookSecret? Use one of webhookParameter, webhookSecret, routes.',
    );
    expect(watch(snooze({ clusters: value }))).toThrow(/snoozes\[0\].match.clusters is not a setting.*mean cluster\?/);
    expect(forwarder({ homeRegion: value })).toThrow(/^homeRegion is not a setting.*mean targetRegion\?.* env, /);
    expect(forwarder({ targetRegion: 'eu-west-1', env: { regoin: value } })).toThrow(/^env.regoin is not a setting/);
  },
);

test.each([
  ['slack is an instance of Key.', { slack: key }],
  ['slack.webhookSecret is an instance of Key.', { slack: { webhookSecret: key } }],
  ['slack.routes[0] is an instance of Key.', { slack: { routes: [key] } }],
  ['policy.self is not a setting.', { policy: cyclic }],
  ['regions[0] is a list.', { regions: cyclicList }],
  ['checks[0] is a list.', { checks: cyclicList }],
  ['snoozes[0].match.tags.self is a mapping.', snooze({ tags: cyclic })],
  ['scanEveryHours is an instance of Duration. Use a whole number of hours', { scanEveryHours: Duration.hours(6) }],
  ['accountName is a function.', { accountName: () => 'prod' }],
  ['alarmEmail is an instance of Key.', { alarmEmail: key }],
  ['encryptionKey is "alias/mine". Give a KMS key', { encryptionKey: 'alias/mine' }],
  ['slack.encryptionKey is not a setting. It belongs at the top level.', { slack: { encryptionKey: key } }],
  ['webhookUrl holds a webhook URL', { webhookUrl: 'https://hooks.slack.com/services/T0/B0/sEcReT' }],
  ['props is an instance of Key.', key],
])('a value that is no setting gets a plain error: %s', (message, props) => {
  expect(watch(props)).toThrow(message);
});

test('a forwarder needs a region to forward to', () => {
  expect(forwarder({})).toThrow('targetRegion is missing. Use a region code');
  expect(forwarder({ targetRegion: stack })).toThrow('targetRegion is an instance of Stack.');
  expect(forwarder({ targetRegion: 'eu-west1' })).toThrow('Did you mean eu-west-1?');
});

test('alarmEmail may be a token, which reaches the subscription and the summary but no bundle', () => {
  const own = synthConstruct((scope) => ({ alarmEmail: new CfnParameter(scope, 'Email').valueAsString }));
  expect(own.props('AlarmsToEmail').Endpoint).toEqual({ Ref: 'Email' });
  const [, summary] = Object.entries(own.outputs).find(([name]) => name.includes('Summary'));
  expect(JSON.parse(text(summary.Value)).alarmEmail).toBe('<Email>');
  const asset = join(own.app.outdir, `asset.${own.props('Comparator').Code.S3Key.replace('.zip', '')}`);
  expect(readFileSync(join(asset, CONFIG_FILE), 'utf8')).not.toContain('Token');
});
