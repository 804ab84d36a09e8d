/**
 * What the alarms watch. CloudWatch evaluates an alarm every minute, over periods that end at that minute, and when
 * the newest period is empty it judges an older one. A period that can hold both a failure and its recovery therefore
 * comes back, and raises the alarm again. So each metric here either fills its gaps, or has periods too short for that.
 */
import { Duration } from 'aws-cdk-lib/core';
import { MathExpression, Metric, type MetricOptions } from 'aws-cdk-lib/aws-cloudwatch';
import type { IFunction } from 'aws-cdk-lib/aws-lambda';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import {
  METRIC_DIMENSION,
  METRIC_NAMESPACE,
  SLOW_SCAN_METRIC,
  type Gauges,
  type UNSAVED_METRIC,
} from '../model/deployment';
import { TICK } from './pipeline';

type MetricName = keyof Gauges | typeof UNSAVED_METRIC | typeof SLOW_SCAN_METRIC | 'NeverEmitted';

export function gauge(deployment: string, metricName: MetricName, options?: MetricOptions): Metric {
  return new Metric({
    namespace: METRIC_NAMESPACE,
    metricName,
    dimensionsMap: { [METRIC_DIMENSION]: deployment },
    statistic: 'Maximum',
    period: TICK,
    ...options,
  });
}

/** In periods that never hold two ticks, even when the first needed its retries. */
export function lastTick(deployment: string, name: keyof Gauges): Metric {
  return gauge(deployment, name, { period: Duration.minutes(5) });
}

/** Events that Lambda gave up on. Unlike errors, these count once each, and not at all when a retry succeeds. */
function dropped(fn: IFunction): Metric {
  return fn.metric('AsyncEventsDropped', { statistic: 'Sum' });
}

/**
 * 0 when a scan succeeds, 1 when Lambda gives one up, and no data otherwise. Giving up takes three minutes, so within
 * one period a success is the later news. Lambda dates a success by its start, which for a slow scan is further back
 * than CloudWatch may look, so such a scan also reports its own end.
 */
export function scanOutcome(comparator: IFunction, deployment: string): MathExpression {
  const period = Duration.minutes(3);
  return new MathExpression({
    label: 'Scans given up',
    expression: 'IF(FILL(failed, 1) - FILL(slow, 0) < 1, 0, IF(FILL(dropped, 0) > 0, 1))',
    usingMetrics: {
      failed: comparator.metricErrors({ statistic: 'Minimum' }),
      slow: gauge(deployment, SLOW_SCAN_METRIC, { period }),
      dropped: dropped(comparator),
    },
    period,
  });
}

/** The same for a scan of several accounts: 1 when a run ends badly or cannot be started, and 0 when one succeeds. */
export function runOutcome(machine: IStateMachine, comparator: IFunction): MathExpression {
  const bad = {
    failed: machine.metricFailed(),
    timedOut: machine.metricTimedOut(),
    aborted: machine.metricAborted(),
    dropped: dropped(comparator),
  };
  const lost = Object.keys(bad).map((id) => `FILL(${id}, 0)`);
  return new MathExpression({
    label: 'Scans given up',
    expression: `IF(${lost.join(' + ')} > 0, 1, IF(FILL(succeeded, 0) > 0, 0))`,
    usingMetrics: { ...bad, succeeded: machine.metricSucceeded() },
    period: Duration.minutes(1),
  });
}

/** In the last hour. A count of one gives no data, so that ticks which fail now and then do not make the alarm flap. */
export function lostTicks(amiRelease: IFunction): MathExpression {
  return new MathExpression({
    label: 'Ticks given up',
    expression: 'IF(FILL(dropped, 0) != 1, FILL(dropped, 0))',
    usingMetrics: { dropped: dropped(amiRelease) },
    period: Duration.hours(1),
  });
}

export function lostEvents(health: IFunction): MathExpression {
  return new MathExpression({
    label: 'Events given up',
    expression: 'FILL(dropped, 0)',
    usingMetrics: { dropped: dropped(health) },
    period: Duration.minutes(15),
  });
}

/**
 * A message that crashes the notifier comes back every six minutes, and its error can take three more to be counted.
 * So while that goes on, every period has an error.
 */
export function crashes(notifier: IFunction): MathExpression {
  return new MathExpression({
    label: 'Crashes',
    expression: 'FILL(errors, 0)',
    usingMetrics: { errors: notifier.metricErrors() },
    period: Duration.minutes(9),
  });
}

/**
 * 1 for a period in which the stack existed and the tick emitted nothing. Treating missing data as breaching would fire
 * at the first deploy. Lambda polls the queue from then on, whatever the schedules do, so polls mark the stack's life.
 */
export function missedTicks(deliveries: IQueue, deployment: string): MathExpression {
  return new MathExpression({
    label: 'Missed ticks',
    expression: 'IF(polls > 0, 1, 0) - FILL(ticks, 0)',
    usingMetrics: {
      polls: deliveries.metricNumberOfEmptyReceives(),
      ticks: gauge(deployment, 'SecondsSinceScan', { statistic: 'SampleCount' }),
    },
    period: TICK,
  });
}
