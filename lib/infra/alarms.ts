import { Duration } from 'aws-cdk-lib/core';
import { Alarm, TreatMissingData, type AlarmProps } from 'aws-cdk-lib/aws-cloudwatch';
import { SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import type { Construct } from 'constructs';
import type { Config } from '../config/config';
import { matchesEverything } from '../config/routes';
import { RUNBOOK_LINK, UNSAVED_METRIC } from '../model/deployment';
import { plural } from '../text/prose';
import { crashes, gauge, lastTick, lostEvents, lostTicks, missedTicks, runOutcome, scanOutcome } from './metrics';
import type { Pipeline } from './pipeline';
import type { Storage } from './storage';

export interface Monitored {
  readonly config: Config;
  readonly storage: Storage;
  readonly pipeline: Pipeline;
  readonly deployment: string;
}

/** By default: at least 1, in one period, and no data is good news. */
interface AlarmSpec extends Pick<AlarmProps, 'metric'>, Partial<Omit<AlarmProps, 'metric'>> {
  readonly says: string;
}

/** For a metric with gaps: a gap neither raises the alarm nor clears it. */
const HOLD = { treatMissingData: TreatMissingData.IGNORE };

function scanFailure({ pipeline: { comparator, accountScan }, deployment }: Monitored): AlarmSpec {
  if (!accountScan)
    return { says: 'A scan failed, and so did its retries.', metric: scanOutcome(comparator, deployment) };
  return {
    says: 'A scan of the accounts failed, timed out, was stopped or could not start.',
    metric: runOutcome(accountScan.machine, comparator),
  };
}

/** By construct id, which is also the heading of the alarm's entry in the runbook. */
function alarmSpecs(monitored: Monitored): Record<string, AlarmSpec> {
  const { config, storage, pipeline, deployment } = monitored;
  const overdueHours = 2 * config.scanEveryHours;
  return {
    ComparatorFailing: { ...scanFailure(monitored), ...HOLD },
    AmiReleaseFailing: {
      says: 'The ami-release function keeps failing, so releases go unannounced.',
      metric: lostTicks(pipeline.amiRelease),
      threshold: 2,
      ...HOLD,
    },
    HealthFailing: { says: 'An AWS Health event could not be handled.', metric: lostEvents(pipeline.health) },
    NotifierFailing: {
      says: 'The slack-notifier function, which delivers to every route, keeps crashing or timing out.',
      metric: crashes(pipeline.notifier),
      evaluationPeriods: 3,
    },
    ScanOverdue: {
      says: `No scan has completed for ${plural(overdueHours, 'hour')}, so silence means nothing.`,
      metric: lastTick(deployment, 'SecondsSinceScan'),
      threshold: Duration.hours(overdueHours).toSeconds(),
      ...HOLD,
    },
    TickStopped: {
      says: 'The tick has reported nothing for an hour, so the alarms on scans and node age are blind.',
      metric: missedTicks(storage.deliveries, deployment),
      evaluationPeriods: 4,
    },
    Unchecked: {
      says: 'Something went unchecked for two scans in a row.',
      metric: lastTick(deployment, 'UncheckedScans'),
      threshold: 2,
      ...HOLD,
    },
    RecordFailing: {
      says: 'A scan could not be saved, so the record has a gap.',
      metric: gauge(deployment, UNSAVED_METRIC, { period: Duration.minutes(1) }),
      ...HOLD,
    },
    DeliveriesAgeing: {
      says: 'A message has waited 30 minutes to be delivered.',
      metric: storage.deliveries.metricApproximateAgeOfOldestMessage(),
      threshold: Duration.minutes(30).toSeconds(),
    },
    // SQS leaves a message out of the age metric once it has been received three times, and a partial batch failure is
    // no Lambda error. A message that waits for its next try still counts as in flight.
    DeliveriesRetrying: {
      says: 'Deliveries to a route have been failing for 45 minutes.',
      metric: storage.deliveries.metricApproximateNumberOfMessagesNotVisible(),
      evaluationPeriods: 9,
    },
    DeliveriesDead: {
      says: 'An alert could not be delivered, and is in the dead-letter queue.',
      metric: storage.deadLetters.metricApproximateNumberOfMessagesVisible(),
    },
    EventsFailed: {
      says: 'An AWS Health event is in the failed-events queue.',
      metric: storage.failedEvents.metricApproximateNumberOfMessagesVisible(),
    },
    ...(config.criticalAgeAlarm && {
      CriticalAge: { says: 'Nodes are past the critical age.', metric: lastTick(deployment, 'CriticalPools'), ...HOLD },
    }),
  };
}

/** Every new alarm passes to OK, which is a dozen messages at the first deploy. Only an incident needs to hear of it. */
function addAlarm(scope: Construct, id: string, { config, storage }: Monitored, { says, ...props }: AlarmSpec): Alarm {
  const alarm = new Alarm(scope, id, {
    alarmDescription: `${says} ${RUNBOOK_LINK}${id.toLowerCase()}`,
    threshold: 1,
    evaluationPeriods: 1,
    treatMissingData: TreatMissingData.NOT_BREACHING,
    ...props,
  });
  alarm.addAlarmAction(new SnsAction(storage.alarmsTopic));
  const pages = config.routes.some(({ type, match }) => type === 'pagerduty' && matchesEverything(match));
  if (pages) alarm.addOkAction(new SnsAction(storage.alarmsTopic));
  return alarm;
}

export function addAlarms(scope: Construct, monitored: Monitored): Record<string, Alarm> {
  const specs = Object.entries(alarmSpecs(monitored));
  return Object.fromEntries(specs.map(([id, spec]) => [id, addAlarm(scope, id, monitored, spec)]));
}

/** Watches a metric that nothing emits. Tripping a real alarm would swallow a real failure that began meanwhile. */
export function addTestAlarm(scope: Construct, monitored: Monitored): Alarm {
  return addAlarm(scope, 'OnlyATest', monitored, {
    says: 'Someone is testing that alarms arrive. There is nothing to do.',
    metric: gauge(monitored.deployment, 'NeverEmitted'),
  });
}
