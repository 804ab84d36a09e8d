import { DAY } from '../../../lib/model/time';
import { list, type Cloud } from './state';

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

const STATISTICS: Record<string, (values: number[]) => number> = {
  Sum: sum,
  SampleCount: (values) => values.length,
  Average: (values) => sum(values) / values.length,
  Maximum: (values) => Math.max(...values),
  Minimum: (values) => Math.min(...values),
};

type Dimensions = Record<string, string>;

/** In the order of `at`. A point cannot be seen before it was `sent`, which may be later. */
export type Series = { at: number; sent: number; value: number }[];

/** How many points lie before a time. */
function countBefore(series: Series, time: number) {
  let [low, high] = [0, series.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (series[middle].at < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A statistic of the points from `from` until just before `to`, as they stood at `seenAt`. NaN when there are none. */
export function statisticOf(series: Series, statistic: string, from: number, to: number, seenAt: number) {
  const values = [];
  for (let i = countBefore(series, from); i < series.length && series[i].at < to; i++)
    if (series[i].sent < seenAt) values.push(series[i].value);
  return values.length > 0 ? STATISTICS[statistic](values) : NaN;
}

export class Metrics {
  private all = new Map<string, Series>();

  constructor(private cloud: Cloud) {}

  series(namespace: string, name: string, dimensions: Dimensions) {
    const key = [namespace, name, ...Object.entries(dimensions).sort()].join(' ');
    if (!this.all.has(key)) this.all.set(key, []);
    return this.all.get(key)!;
  }

  put(namespace: string, name: string, dimensions: Dimensions, value: number, at = this.cloud.now) {
    const series = this.series(namespace, name, dimensions);
    series.splice(countBefore(series, at), 0, { at, sent: this.cloud.now, value });
    while (series[0].at < this.cloud.now - 7 * DAY) series.shift();
  }

  /** Takes the metrics from a log line in the embedded metric format. */
  readEmbedded(line: string) {
    if (!line.startsWith('{') || !line.includes('"CloudWatchMetrics"')) return;
    const entry = JSON.parse(line);
    for (const { Namespace, Dimensions, Metrics } of entry._aws?.CloudWatchMetrics ?? []) {
      for (const names of Dimensions) {
        const dimensions = Object.fromEntries(names.map((name: string) => [name, entry[name]]));
        for (const { Name } of Metrics)
          for (const value of list(entry[Name])) this.put(Namespace, Name, dimensions, value);
      }
    }
  }
}
