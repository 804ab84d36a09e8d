import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { METRIC_NAMESPACE } from '../../model/deployment';
import { environment } from '../environment';

/** Publishes metrics, by way of the function's log. */
export function emit(values: Readonly<Record<string, number>>): void {
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE, serviceName: environment('deployment') });
  for (const [name, value] of Object.entries(values)) metrics.addMetric(name, MetricUnit.NoUnit, value);
  metrics.publishStoredMetrics();
}
