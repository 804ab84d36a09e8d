/** The only probes that write: one message to each route, and one alarm. */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CloudWatchClient,
  DescribeAlarmHistoryCommand,
  SetAlarmStateCommand,
  type AlarmHistoryItem,
} from '@aws-sdk/client-cloudwatch';
import { withDefaults } from '../../config/config';
import type { TestAlert } from '../../model/alert';
import { TEST_ALARM_REASON } from '../../model/deployment';
import type { RouteSummary } from '../../model/route-summary';
import { SECOND } from '../../model/time';
import { plural, sentenceList } from '../../text/prose';
import { envelope } from '../../watch/alerts/decision';
import { openTable } from '../../watch/store/table';
import { alertsTopic } from '../../watch/store/topic';
import type { ProbeResult } from '../result';
import { routesIn } from '../routes';
import { calling, passed, need, type LiveDeployment, type Probe } from './probe';

const POLL_EVERY = SECOND / 2;

/** Who answers, and how little that proves. */
const ACCEPTANCE: Readonly<Record<RouteSummary['type'], readonly [string, string?]>> = {
  slack: ['Slack'],
  teams: [
    'Teams',
    "That proves only that the workflow started. Look for the card in the channel, and if it is not there, in the workflow's run history.",
  ],
  pagerduty: [
    'PagerDuty',
    'That proves only that it was queued, and not that the key is right. Check that an incident opened and paged someone. It resolves itself.',
  ],
  webhook: ['The receiver'],
  email: ['SNS', 'It mails only an address that has confirmed, so check the inbox.'],
};

/** Looks until there is something to see, or the time is up. */
async function poll<T>(seconds: number, look: () => Promise<T | undefined>): Promise<T | undefined> {
  const deadline = Date.now() + seconds * SECOND;
  for (;;) {
    const seen = await look();
    if (seen !== undefined || Date.now() >= deadline) return seen;
    await sleep(POLL_EVERY);
  }
}

async function testRoute(
  { outputs, summary, account }: LiveDeployment,
  { name, type }: RouteSummary,
  seconds: number,
): Promise<ProbeResult> {
  const context = { config: withDefaults({ accountName: summary.accountName }), account, now: new Date() };
  const alert: TestAlert = {
    ...envelope(context, name, ['test', randomUUID()]),
    source: 'doctor',
    kind: 'test',
    severity: 'info',
    title: 'A test from patchwatch doctor: alerts reach this channel',
  };
  await calling('sns:Publish', alertsTopic(outputs.AlertsTopicArn)(alert));
  const table = openTable(outputs.TableName);
  const delivered = await poll(seconds, async () => {
    const lease = await calling('dynamodb:GetItem', table.read<{ status: string }>(`delivery#${alert.id}`));
    return lease?.value.status === 'done' || undefined;
  });
  const [who, caveat] = ACCEPTANCE[type];
  if (delivered) return passed(`${who} accepted the message.${caveat ? ` ${caveat}` : ''}`);
  return {
    status: 'critical',
    summary: `${who} had not accepted the message after ${plural(seconds, 'second')}, though it was published.`,
    fix:
      `Mend any failure above. Otherwise the notifier's log has the cause under alertId ${alert.id}. ` +
      'A message that was refused is now a dead letter: see docs/runbook.md#deliveriesdead.',
  };
}

async function testAlarm({ home, outputs, summary }: LiveDeployment, seconds: number): Promise<ProbeResult> {
  const AlarmName = outputs.TestAlarmName;
  const client = home.client(CloudWatchClient);
  const lastAction = async (): Promise<AlarmHistoryItem | undefined> => {
    const query = { AlarmName, HistoryItemType: 'Action', ScanBy: 'TimestampDescending', MaxRecords: 1 } as const;
    const command = new DescribeAlarmHistoryCommand(query);
    return need(await home.call('cloudwatch:DescribeAlarmHistory', (options) => client.send(command, options)))
      .AlarmHistoryItems?.[0];
  };
  // Compared with CloudWatch's own last entry, since this machine's clock may be wrong.
  const before = Number((await lastAction())?.Timestamp ?? 0);
  // Only a change of state notifies, and an earlier test may have left it firing.
  for (const StateValue of ['OK', 'ALARM'] as const) {
    const command = new SetAlarmStateCommand({ AlarmName, StateValue, StateReason: TEST_ALARM_REASON });
    need(await home.call('cloudwatch:SetAlarmState', (options) => client.send(command, options)));
  }
  const outcome = await poll(seconds, async () => {
    const action = await lastAction();
    return Number(action?.Timestamp ?? 0) > before ? action?.HistorySummary : undefined;
  });
  const routes = routesIn(summary).filter(({ alarms }) => alarms);
  const copies = routes.map(({ name }) => (summary.destinations ? `the route ${name}` : 'the default Slack route'));
  const where = sentenceList([summary.alarmEmail ?? [], copies].flat(), Infinity);
  if (outcome?.startsWith('Successfully'))
    return passed(`CloudWatch published the alarm. Check that it reached ${where}.`);
  if (outcome === undefined) {
    const waited = `The alarm was tripped, and CloudWatch had recorded no action after ${plural(seconds, 'second')}.`;
    return { status: 'unchecked', summary: waited, fix: `Check whether it reached ${where}.` };
  }
  return {
    status: 'critical',
    summary: `No alarm can reach anyone. CloudWatch says: ${outcome}`,
    fix: "Let CloudWatch use the topic and its key: docs/permissions.md#your-own-key has the key's statement.",
  };
}

export function testProbes(deployment: LiveDeployment, seconds: number): Probe[] {
  return [
    ...routesIn(deployment.summary).map((route) => ({
      check: 'test-message',
      subject: route.name,
      routeType: route.type,
      run: () => testRoute(deployment, route, seconds),
    })),
    { check: 'test-alarm', run: () => testAlarm(deployment, seconds) },
  ];
}
