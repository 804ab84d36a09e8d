import { timelines, type Recorder } from './timeline';

const play = timelines();
const every = (step: number, from: number, to: number) =>
  Array.from({ length: Math.ceil((to - from) / step) }, (_, i) => from + i * step);

/** Each run fires and clears in turn, just so often, and each time between the given minutes. */
function expectChanges(runs: number[][], ...windows: [number, number][]) {
  const inWindow = (minute, i) => (minute >= windows[i]?.[0] && minute <= windows[i][1] ? 'in time' : minute);
  for (const run of runs) expect(run.map(inWindow)).toEqual(windows.map(() => 'in time'));
}

describe('ComparatorFailing', () => {
  const run = (hours, write: (recorder: Recorder) => void, phases?) => play('ComparatorFailing', hours, write, phases);

  test('fires once and holds until a scan succeeds, however often scans run', () => {
    for (const hours of every(1, 1, 25)) {
      const gap = hours * 60;
      const write = ({ event }) => [3, 3, 0].forEach((failures, i) => event('Comparator', i * gap, failures));
      expectChanges(run(2 * hours + 1, write, [(hours * 17) % 60]), [4, 5], [2 * gap, 2 * gap + 2]);
    }
  });

  test.each([1, 2])('is quiet when a retry mends %d failures', (failures) => {
    expectChanges(run(3, ({ event }) => event('Comparator', 0, failures)));
  });

  test('fires when each try runs into the time limit', () => {
    expectChanges(
      run(4, ({ event }) => event('Comparator', 0, 3, 15)),
      [48, 50],
    );
  });

  test.each([5, 10, 40])('clears for good when a scan succeeds %d minutes after one that failed', (after) => {
    const write = ({ event }) => [event('Comparator', 0, 3), event('Comparator', after)];
    expectChanges(run(4, write), [4, 5], [after, after + 2]);
  });

  test.each([0.1, 2, 10])('holds when a scan fails %d minutes after one that succeeded', (after) => {
    const write = ({ event }) => [event('Comparator', 0), event('Comparator', after, 3)];
    expectChanges(run(4, write), [after + 3, after + 5]);
  });

  test('is cleared by a scan that began before the evaluation range', () => {
    const write = ({ event, gauge }) => [
      event('Comparator', 0, 3),
      event('Comparator', 60, 0, 13),
      gauge('SlowScans', 73, 1),
    ];
    expectChanges(run(3, write), [4, 5], [73, 75]);
  });
});

describe('AmiReleaseFailing', () => {
  /** A digit is one tick's number of failed tries. */
  const run = (ticks: string, takes?) =>
    play('AmiReleaseFailing', 10, ({ event }) => [...ticks].forEach((n, i) => event('AmiRelease', i * 15, +n, takes)));

  test.each(['0300000', '2222222', '3000300030'])('is quiet for the ticks %s', (ticks) => expectChanges(run(ticks)));

  test.each([
    ['33000000', 19, 64],
    ['33333333', 19, 169],
    ['3030303030303000', 34, 244],
  ])('fires once for the ticks %s', (ticks, fires, cleared) => {
    expectChanges(run(ticks), [fires, fires + 1], [cleared, cleared + 31]);
  });

  test('fires when the ticks time out', () => expectChanges(run('333333', 5), [33, 35], [135, 155]));
});

describe('HealthFailing', () => {
  test.each([1, 2])('is quiet when a retry mends %d failures', (failures) => {
    expectChanges(play('HealthFailing', 3, ({ event }) => event('Health', 0, failures)));
  });

  test('fires once for a burst of lost events, with good ones among them', () => {
    const write = ({ event }) => [3, 0, 3, 0].forEach((failures, i) => event('Health', i * 4, failures));
    expectChanges(play('HealthFailing', 4, write), [4, 5], [26, 28]);
  });
});

describe('NotifierFailing', () => {
  const run = (crashes: number[], posts: number[], takes?) =>
    play('NotifierFailing', 4, ({ call }) => {
      for (const at of crashes) call('SlackNotifier', at, true, takes);
      for (const at of posts) call('SlackNotifier', at, false);
    });

  test.each([[[10, 11]], [every(0.5, 10, 15)], [[10, 16]], [[10, 40, 70]]])('is quiet for crashes at %j', (crashes) => {
    expectChanges(run(crashes, [22]));
  });

  test.each([0.01, 1])('fires once while a message crashes it after %d minutes, whatever else is posted', (takes) => {
    expectChanges(run(every(6, 0, 60), [27, 41, 60], takes), [18, 20], [60, 66]);
  });
});

describe('an alarm on a gauge', () => {
  test.each([1, 4, 10])('RecordFailing follows the last scan, when two are %d minutes apart', (gap) => {
    const run = (...values) =>
      play('RecordFailing', 4, ({ gauge }) => values.forEach((value, i) => gauge('UnsavedObjects', i * gap, value)));
    expectChanges(run(2, 0), [1, 1], [gap + 1, gap + 1]);
    expectChanges(run(0, 2), [gap + 1, gap + 1]);
  });

  test.each([
    ['Unchecked', 'UncheckedScans', 2],
    ['CriticalAge', 'CriticalPools', 1],
    ['ScanOverdue', 'SecondsSinceScan', 12 * 3600],
  ])('%s holds while the tick is stopped, and is not raised again by a late tick', (name, metric, bad) => {
    const write = ({ gauge }) => {
      for (const at of [0, 15, 123]) gauge(metric, at, bad);
      for (const at of [135, 151.5]) gauge(metric, at, bad - 1);
    };
    expectChanges(play(name, 6, write), [1, 1], [136, 136]);
  });
});

describe('TickStopped', () => {
  const run = (ticks: number[]) =>
    play('TickStopped', 5, ({ queue, gauge }) => {
      for (const at of every(1, 0, 300)) queue('Deliveries', 'NumberOfEmptyReceives', at, 15);
      for (const at of ticks) gauge('SecondsSinceScan', at, 60);
    });

  test('is quiet after a slow deploy whose first tick was refused', () => expectChanges(run(every(15, 35, 300))));

  test('is quiet when two ticks are lost', () => expectChanges(run([0, ...every(15, 45, 300)])));

  test('fires once, an hour after the last tick', () => {
    expectChanges(run([0, ...every(15, 200, 300)]), [60, 62], [200, 202]);
  });
});

test.each([
  ['DeliveriesDead', 'DeadLetters', 'ApproximateNumberOfMessagesVisible', 1, 11],
  ['EventsFailed', 'FailedEvents', 'ApproximateNumberOfMessagesVisible', 1, 11],
  ['DeliveriesAgeing', 'Deliveries', 'ApproximateAgeOfOldestMessage', 1800, 11],
  ['DeliveriesRetrying', 'Deliveries', 'ApproximateNumberOfMessagesNotVisible', 1, 51],
])('%s fires once while its queue is in trouble, though a sample misses it', (name, id, metric, bad, fires) => {
  const isBad = (at) => at >= 10 && at < 100 && at % 15 !== 0;
  const write = ({ queue }) => every(1, 0, 130).forEach((at) => queue(id, metric, at, isBad(at) ? bad : 0));
  expectChanges(play(name, 4, write), [fires, fires], [100, 106]);
});

test.each([1, 24])(
  'ScanOverdue allows a scan every %d hours all its retries, and fires once when scans stop',
  (hours) => {
    const gap = hours * 60;
    const finishes = [0, gap + 48, 2 * gap];
    const write = ({ gauge }) => {
      for (const at of every(15, 0, 5 * gap))
        gauge('SecondsSinceScan', at, 60 * (at - finishes.findLast((end) => end <= at)));
    };
    expectChanges(timelines({ scanEveryHours: hours })('ScanOverdue', 5 * hours, write), [4 * gap, 4 * gap + 1]);
  },
);
