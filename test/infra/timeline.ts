import type { Settings } from '../../lib/config/settings';
import { METRIC_DIMENSION, METRIC_NAMESPACE } from '../../lib/model/deployment';
import { HOUR, MINUTE, SECOND } from '../../lib/model/time';
import { Alarms } from '../sandbox/cloud/alarms';
import { Metrics } from '../sandbox/cloud/metrics';
import { Cloud } from '../sandbox/cloud/state';
import { creationOrder, describe } from '../sandbox/cloud/template';
import { ACCOUNT, synthApp } from './synth';

const START = Date.UTC(2026, 6, 20);
/** Periods that the evaluation range may have beyond an alarm's own. */
const RANGES = [0, 2, 9];
/** Seconds into the minute at which a timeline starts. */
const PHASES = [0, 31, 59];

/** Writes what AWS and the functions would emit. Times are in minutes from the start. */
function recorder(cloud: Cloud, metrics: Metrics, start: number) {
  const put = (namespace, name, dimensions, value, sent, at = sent) => {
    cloud.now = start + sent * MINUTE;
    metrics.put(namespace, name, dimensions, value, start + at * MINUTE);
  };
  const nameOf = (type, id) => cloud.all(type).find((found) => found.id.startsWith(id))!;
  const lambda = (id, name, ...point: [number, number, number?]) =>
    put('AWS/Lambda', name, { FunctionName: nameOf('Lambda::Function', id).ref }, ...point);
  const call = (id, at, failed, takes = 0.01) => {
    lambda(id, 'Invocations', 1, at + takes, at);
    lambda(id, 'Errors', Number(failed), at + takes, at);
  };
  return {
    call,
    /** An asynchronous event, whose first `failures` tries fail. */
    event(id, at, failures = 0, takes = 0.01) {
      const starts = [at, at + takes + 1, at + 2 * takes + 3].slice(0, failures + 1);
      starts.forEach((began, i) => call(id, began, i < failures, takes));
      if (failures === 3) lambda(id, 'AsyncEventsDropped', 1, starts[2] + takes);
    },
    gauge: (name, at, value) => put(METRIC_NAMESPACE, name, { [METRIC_DIMENSION]: 'PatchWatch' }, value, at),
    queue: (id, name, at, value) =>
      put('AWS/SQS', name, { QueueName: nameOf('SQS::Queue', id).attributes.QueueName }, value, at),
  };
}

export type Recorder = ReturnType<typeof recorder>;

/** Plays metrics to one of the template's alarms with no function running, at each size of range and each phase. */
export function timelines(settings: Settings = {}) {
  const { template } = synthApp({ ...settings, amiTopic: { subscribe: 'off' } });
  const stack = { name: 'PatchWatch', region: 'eu-west-1', template: template.toJSON() };
  const cloud = new Cloud(ACCOUNT, stack.region);
  for (const id of creationOrder(stack)) cloud.resources.push(describe(cloud, stack, id));
  const { resources } = cloud;

  /** For each run, the minutes at which the alarm fired and cleared, in turn. */
  return (name: string, hours: number, write: (recorder: Recorder) => void, phases = PHASES) => {
    cloud.resources = resources.filter(
      ({ type, id }) => /Function|Queue$/.test(type) || (type.endsWith('Alarm') && id.startsWith(name)),
    );
    return RANGES.flatMap((extraPeriods) =>
      phases.map((phase) => {
        const metrics = new Metrics(cloud);
        const alarms = Object.assign(new Alarms(cloud, metrics, { publish() {} } as never), { extraPeriods });
        write(recorder(cloud, metrics, START + phase * SECOND));
        cloud.now = START;
        while (cloud.now < START + hours * HOUR) alarms.evaluate(START + hours * HOUR);
        const first = alarms.history.findIndex(({ state }) => state === 'ALARM');
        return first < 0 ? [] : alarms.history.slice(first).map(({ at }) => (at.getTime() - START) / MINUTE);
      }),
    );
  };
}
