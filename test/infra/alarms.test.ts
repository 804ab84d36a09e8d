import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ENV } from '../../lib/model/deployment';
import { ACCOUNT, synthApp, text } from './synth';

const { props, ofType } = synthApp({ alarmEmail: 'ops@example.com' });
const alarms = ofType('AWS::CloudWatch::Alarm');
/** Each alarm's metrics, those under an expression too. */
const metrics = alarms.flatMap(
  (alarm) => alarm.Metrics?.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []) ?? alarm,
);
const dimension = (alarm) => text(alarm.Dimensions[0].Value);

test('an alarm can reach its topic, through the key, and the topic reaches e-mail', () => {
  expect(new Set(alarms.map((alarm) => alarm.AlarmActions.map(text).join()))).toEqual(new Set(['<Alarms>']));
  expect(props('AlarmsPolicy').PolicyDocument.Statement).toContainEqual({
    Sid: expect.any(String),
    Effect: 'Allow',
    Principal: { Service: 'cloudwatch.amazonaws.com' },
    Action: 'sns:Publish',
    Resource: props('AlarmsToEmail').TopicArn,
    Condition: { StringEquals: { 'aws:SourceAccount': ACCOUNT } },
  });
  expect(text(props('Alarms').KmsMasterKeyId)).toBe('<Key>');
  expect(props('Key').KeyPolicy.Statement).toContainEqual({
    Effect: 'Allow',
    Principal: { Service: ['cloudwatch.amazonaws.com', 'events.amazonaws.com'] },
    Action: ['kms:Decrypt', 'kms:GenerateDataKey*'],
    Resource: '*',
  });
  expect(props('AlarmsToEmail')).toEqual({
    TopicArn: expect.anything(),
    Protocol: 'email',
    Endpoint: 'ops@example.com',
  });
});

test('the runbook has an entry for every alarm, and for no other', () => {
  const runbook = readFileSync(join(__dirname, '../../docs/runbook.md'), 'utf8');
  const entries = [...runbook.matchAll(/^### (\w+)$/gm)].map(([, name]) => name.toLowerCase());
  const named = alarms.map((alarm) => /docs\/runbook\.md#(\w+)$/.exec(alarm.AlarmDescription)?.[1]);
  expect(named.sort()).toEqual(entries.sort());
  const deployed = readFileSync(join(__dirname, '../../dist/runbook.html'), 'utf8');
  expect(entries.filter((entry) => !deployed.includes(`<h3 id="${entry}">`))).toEqual([]);
});

test('a first deploy, which has no data, sends no message', () => {
  for (const alarm of alarms) {
    expect(['notBreaching', 'ignore']).toContain(alarm.TreatMissingData);
    expect(alarm.ComparisonOperator).toBe('GreaterThanOrEqualToThreshold');
    expect(alarm.Threshold).toBeGreaterThan(0);
    expect(alarm.OKActions ?? alarm.InsufficientDataActions).toBeUndefined();
  }
});

test('every function of the pipeline and every queue is watched', () => {
  const watched = (namespace) => new Set(metrics.filter(({ Namespace }) => Namespace === namespace).map(dimension));
  expect(watched('AWS/Lambda')).toEqual(new Set(['<Comparator>', '<AmiRelease>', '<Health>', '<SlackNotifier>']));
  expect(watched('AWS/SQS')).toEqual(new Set(['<Deliveries>', '<DeadLetters>', '<FailedEvents>']));
});

test('the gauges are read under the dimension that the functions write', () => {
  const gauges = alarms.filter((alarm) => alarm.Namespace === 'PatchWatch');
  const deployment = props('AmiRelease').Environment.Variables[ENV.deployment];
  expect(gauges.map((alarm) => [alarm.MetricName, dimension(alarm), alarm.Threshold])).toEqual([
    ['SecondsSinceScan', deployment, 12 * 3600],
    ['UncheckedScans', deployment, 2],
    ['UnsavedObjects', deployment, 1],
    ['CriticalPools', deployment, 1],
    ['NeverEmitted', deployment, 1],
  ]);
});

test('a stopped tick is noticed by a metric that no schedule drives', () => {
  const inputs = props('TickStopped').Metrics.flatMap(({ MetricStat }) => MetricStat?.Metric.MetricName ?? []);
  expect(inputs).toEqual(['NumberOfEmptyReceives', 'SecondsSinceScan']);
});

test("a daily scan is overdue after two days, within CloudWatch's one-day window", () => {
  const daily = synthApp({ scanEveryHours: 24 }).props('ScanOverdue');
  expect(daily.Threshold).toBe(48 * 3600);
  expect(daily.Period * daily.EvaluationPeriods).toBeLessThanOrEqual(24 * 3600);
});

test('the critical-age alarm is kept out of Slack', () => {
  const { FilterPolicy, FilterPolicyScope } = props('AlarmsToSlack');
  expect(FilterPolicyScope).toBe('MessageBody');
  expect(FilterPolicy.AlarmName[0]['anything-but'].map(text)).toEqual(['<CriticalAge>']);
});

test('the critical-age alarm can be turned off', () => {
  const off = synthApp({ criticalAgeAlarm: false });
  expect(off.ofType('AWS::CloudWatch::Alarm')).toHaveLength(alarms.length - 1);
  expect(off.props('AlarmsToSlack').FilterPolicy).toBeUndefined();
});

test("the dashboard shows the fleet's lag and every alarm", () => {
  const { widgets } = JSON.parse(text(props('Dashboard').DashboardBody));
  expect(widgets[0].properties.metrics[0]).toContain('MaxDaysBehind');
  expect(widgets.find((widget) => widget.type === 'alarm').properties.alarms).toHaveLength(alarms.length);
});
