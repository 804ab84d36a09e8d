import { Duration } from 'aws-cdk-lib/core';
import {
  AlarmStatusWidget,
  Color,
  Dashboard,
  GraphWidget,
  type GraphWidgetProps,
  type IAlarm,
  type IMetric,
} from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import type { Monitored } from './alarms';
import { gauge } from './metrics';

function graph(title: string, left: IMetric[], props?: GraphWidgetProps): GraphWidget {
  return new GraphWidget({ title, left, width: 8, leftYAxis: { min: 0, showUnits: false }, ...props });
}

/** The fleet's lag first, then the pipeline's health. */
export function addDashboard(scope: Construct, monitored: Monitored, alarms: IAlarm[]): Dashboard {
  const { config, storage, pipeline, deployment } = monitored;
  const { comparator, amiRelease, health, notifier, accountScan } = pipeline;
  const functions = Object.entries({
    comparator,
    'ami-release': amiRelease,
    health,
    'slack-notifier': notifier,
    ...(accountScan && { 'account-scanner': accountScan.scanner }),
  });
  const longest = { statistic: 'Maximum' };
  const queues = { Deliveries: storage.deliveries, 'Dead letters': storage.deadLetters, Events: storage.failedEvents };
  const thresholds = [
    { value: config.policy.warnAfterDays, label: 'warning', color: Color.ORANGE },
    { value: config.policy.criticalAfterDays, label: 'critical', color: Color.RED },
  ];
  return new Dashboard(scope, 'Dashboard', {
    defaultInterval: Duration.days(30),
    widgets: [
      [
        graph('Days behind', [gauge(deployment, 'MaxDaysBehind', { label: 'Worst node pool' })], {
          width: 12,
          leftAnnotations: thresholds,
        }),
        graph(
          'Node pools out of policy',
          [
            gauge(deployment, 'OverduePools', { label: 'Warning or worse', color: Color.ORANGE }),
            gauge(deployment, 'CriticalPools', { label: 'Critical', color: Color.RED }),
          ],
          { width: 12 },
        ),
      ],
      [new AlarmStatusWidget({ title: 'Alarms', alarms, width: 24 })],
      [
        graph('Seconds since the last scan', [gauge(deployment, 'SecondsSinceScan')]),
        graph('Scans in a row with something unchecked', [gauge(deployment, 'UncheckedScans')]),
        graph('Scan duration (ms)', [accountScan?.machine.metricTime(longest) ?? comparator.metricDuration(longest)]),
      ],
      [
        graph(
          'Function errors',
          functions.map(([label, fn]) => fn.metricErrors({ label })),
        ),
        graph(
          'Messages waiting',
          Object.entries(queues).map(([label, queue]) => queue.metricApproximateNumberOfMessagesVisible({ label })),
        ),
        graph('Alerts published', [storage.alertsTopic.metricNumberOfMessagesPublished()]),
      ],
    ],
  });
}
