import { MINUTE, SECOND } from '../../../lib/model/time';
import { unlessRefused } from './iam';
import { statisticOf, type Metrics, type Series } from './metrics';
import type { Sns } from './sns';
import { list, type Cloud, type Json, type Resource } from './state';

type State = 'OK' | 'ALARM' | 'INSUFFICIENT_DATA';

const ACTIONS = { OK: 'OKActions', ALARM: 'AlarmActions', INSUFFICIENT_DATA: 'InsufficientDataActions' };

const BREACHES: Record<string, (value: number, threshold: number) => boolean> = {
  GreaterThanThreshold: (value, threshold) => value > threshold,
  GreaterThanOrEqualToThreshold: (value, threshold) => value >= threshold,
  LessThanThreshold: (value, threshold) => value < threshold,
  LessThanOrEqualToThreshold: (value, threshold) => value <= threshold,
};

const FUNCTIONS = {
  IF: (condition: boolean, then: number, otherwise = NaN) => (condition ? then : otherwise),
  FILL: (value: number, filler: number) => (Number.isNaN(value) ? filler : value),
};

/** What an alarm watches. */
interface Signal {
  period: number;
  inputs: Series[];
  /** The data point of the period that ends at `to`, or NaN. */
  read(to: number, seenAt: number): number;
}

/** The metric math that our own templates use reads as JavaScript, with NaN for a missing point. */
function signalOf(metrics: Metrics, props: Json): Signal {
  const queries = props.Metrics ?? [{ Id: 'm', MetricStat: { ...props, Metric: props, Stat: props.Statistic } }];
  const stats = queries.filter(({ MetricStat }: Json) => MetricStat);
  const period = stats[0].MetricStat.Period * SECOND;
  const inputs: Series[] = stats.map(({ MetricStat: { Metric } }: Json) => {
    const dimensions = Object.fromEntries(list(Metric.Dimensions).map(({ Name, Value }) => [Name, Value]));
    return metrics.series(Metric.Namespace, Metric.MetricName, dimensions);
  });
  const { Id, Expression = Id } = queries.find(({ ReturnData }: Json) => ReturnData !== false);
  const math = new Function('IF', 'FILL', ...stats.map(({ Id }: Json) => Id), `return ${Expression}`);
  const read = (to: number, seenAt: number) => {
    const values = inputs.map((series, i) => statisticOf(series, stats[i].MetricStat.Stat, to - period, to, seenAt));
    return math(FUNCTIONS.IF, FUNCTIONS.FILL, ...values);
  };
  return { period, inputs, read };
}

/** Evaluates the deployed alarms at each whole minute, over periods that end then, and runs their actions. */
export class Alarms {
  /** How many periods the evaluation range has beyond the alarm's own. AWS does not say; its example has two. */
  extraPeriods = 2;
  private signals = new WeakMap<Resource, Signal>();
  private evaluatedAt?: number;
  private states = new Map<string, State>();
  /** Every change of state, by the alarm's logical id. */
  readonly history: { alarm: string; state: State; at: Date }[] = [];
  /** Every action that was run, by the alarm's name. */
  readonly actions: { alarm: string; topic: string; succeeded: boolean; at: number }[] = [];

  constructor(
    private cloud: Cloud,
    private metrics: Metrics,
    private sns: Sns,
  ) {}

  stateOf(alarm: Resource) {
    return this.states.get(alarm.arn) ?? 'INSUFFICIENT_DATA';
  }

  private signal(alarm: Resource) {
    if (!this.signals.has(alarm)) this.signals.set(alarm, signalOf(this.metrics, alarm.props));
    return this.signals.get(alarm)!;
  }

  /** The newest real points of the range are judged. The setting for missing data only fills what they leave short. */
  private judge(alarm: Resource, minute: number): State {
    const { props } = alarm;
    const {
      EvaluationPeriods: length,
      DatapointsToAlarm: needed = length,
      TreatMissingData: missing = 'missing',
    } = props;
    const { period, read } = this.signal(alarm);
    let [real, breaching] = [0, 0];
    for (let ago = 0; ago < length + this.extraPeriods && real < length; ago++) {
      const point = read(minute - ago * period, minute);
      if (Number.isNaN(point)) continue;
      real++;
      if (BREACHES[props.ComparisonOperator](point, props.Threshold)) breaching++;
      else if (real - breaching > length - needed) return 'OK';
    }
    if (missing === 'breaching') breaching += length - real;
    if (breaching >= needed) return 'ALARM';
    if (missing === 'ignore' && real === breaching) return this.stateOf(alarm);
    return missing === 'missing' && real === 0 ? 'INSUFFICIENT_DATA' : 'OK';
  }

  /** From this time on the alarm's range is empty, so that nothing can change until there is a new point. */
  private idleFrom(alarm: Resource) {
    const { period, inputs } = this.signal(alarm);
    const newest = Math.max(...inputs.map((series) => series.at(-1)?.at ?? -Infinity));
    return newest + (alarm.props.EvaluationPeriods + this.extraPeriods) * period + MINUTE;
  }

  /** Evaluates each minute so far, and moves the clock on to `until` or to the first action, which may make work. */
  evaluate(until = this.cloud.now) {
    const { cloud } = this;
    this.evaluatedAt ??= cloud.now - (cloud.now % MINUTE);
    let awake = cloud.all('CloudWatch::Alarm').map((alarm) => ({ alarm, idleFrom: this.idleFrom(alarm) }));
    const actions = this.actions.length;
    while (awake.length > 0 && this.evaluatedAt + MINUTE <= until) {
      const minute: number = (this.evaluatedAt += MINUTE);
      cloud.now = Math.max(cloud.now, minute);
      for (const { alarm } of awake) {
        const { ComparisonOperator, Threshold } = alarm.props;
        this.set(alarm, this.judge(alarm, minute), `Threshold Crossed: ${ComparisonOperator} ${Threshold}`);
      }
      if (this.actions.length > actions) until = cloud.now;
      awake = awake.filter(({ idleFrom }) => idleFrom > minute);
    }
    this.evaluatedAt = until - (until % MINUTE);
    cloud.now = until;
  }

  /** Evaluates what has been sent so far, and passes over the minutes after that, in which no queue reports. */
  skipTo(time: number) {
    this.evaluate(Math.min(time, this.cloud.now + MINUTE));
    this.cloud.now = time;
    this.evaluatedAt = time - (time % MINUTE);
  }

  /** As SetAlarmState does: the state holds until the next evaluation. */
  set(alarm: Resource, state: State, reason: string) {
    const { props } = alarm;
    const old = this.stateOf(alarm);
    if (state === old) return;
    this.states.set(alarm.arn, state);
    this.history.push({ alarm: alarm.id, state, at: new Date(this.cloud.now) });
    const Message = JSON.stringify({
      AlarmName: alarm.ref,
      AlarmDescription: props.AlarmDescription ?? null,
      AWSAccountId: this.cloud.account,
      NewStateValue: state,
      NewStateReason: reason,
      StateChangeTime: this.cloud.isoNow.replace('Z', '+0000'),
      Region: alarm.region,
      AlarmArn: alarm.arn,
      OldStateValue: old,
      Trigger: { MetricName: props.MetricName, Namespace: props.Namespace, Threshold: props.Threshold },
    });
    const Subject = `${state}: "${alarm.ref}" in ${alarm.region}`.slice(0, 99);
    const cloudwatch = { service: 'cloudwatch.amazonaws.com', source: alarm.arn };
    for (const TopicArn of props.ActionsEnabled === false ? [] : list(props[ACTIONS[state]])) {
      const succeeded = unlessRefused(() => this.sns.publish(cloudwatch, { TopicArn, Subject, Message }));
      this.actions.push({ alarm: alarm.ref, topic: TopicArn, succeeded, at: this.cloud.now });
    }
  }
}
