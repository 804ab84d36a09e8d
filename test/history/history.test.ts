import fc from 'fast-check';
import { withDefaults } from '../../lib/config/config';
import { EpisodeLog, type Episode } from '../../lib/history/episodes';
import { decodeScan } from '../../lib/history/record/decode';
import { historyTable } from '../../lib/history/report/table';
import { timeToPatch } from '../../lib/history/time-to-patch';
import { isResolution } from '../../lib/model/alert';
import { DAY } from '../../lib/model/time';
import { encodeScan, savedScanOf } from '../../lib/watch/store/record-format';
import { RELEASES } from '../sandbox/account/releases';
import { cluster, group, scanOf } from '../watch/alerts/timeline';
import { NEWEST, OLD } from '../watch/functions/fleets';
import { closeRecorders, recorder } from './recorder';

const noon = (day: string) => `2026-${day}T12:00:00.000Z`;
const BLIND = { denied: { action: 'eks:DescribeNodegroup' } };

/** A clean scan on 14 July, and a group that is first seen overdue on the 15th. */
async function overdue(settings = {}) {
  const record = await recorder(settings);
  await record.scan('07-14');
  const web = record.prod.addNodegroup('web', { releaseVersion: OLD });
  const firstSeen = await record.scan('07-15');
  return { record, web, firstSeen };
}

afterEach(closeRecorders);

describe('an episode', () => {
  test('runs from first sight to the first look at a patched group, and a blind scan fixes nothing', async () => {
    const { record, web } = await overdue();
    web.releaseVersion = NEWEST;
    await record.scan('07-16', BLIND);
    expect((await record.history()).episodes).toMatchObject([{ status: 'open', days: 1, endedAt: undefined }]);
    await record.scan('07-18');
    const { episodes, timeToPatch } = await record.history();
    expect(episodes).toMatchObject([
      { resource: 'nodegroup/web', status: 'patched', current: OLD, resolvedTo: NEWEST, days: 3 },
    ]);
    expect(episodes[0]).toMatchObject({
      firstSeenAt: noon('07-15'),
      announcedAt: noon('07-15'),
      endedAt: noon('07-18'),
    });
    expect(timeToPatch).toMatchObject({ patched: 1, open: 0, predateRecord: 0, days: { median: 3, p90: 3 } });
  });

  test('of a deleted group is removed after 48 hours, and counts as no patch', async () => {
    const { record } = await overdue();
    record.prod.nodegroups.clear();
    await record.scan('07-16');
    await record.scan('07-17');
    expect((await record.history()).episodes).toMatchObject([{ status: 'open', absentSince: noon('07-16'), days: 1 }]);
    await record.scan('07-18');
    expect((await record.history()).episodes).toMatchObject([{ status: 'removed', endedAt: noon('07-16'), days: 1 }]);
    expect((await record.history()).timeToPatch).toMatchObject({
      patched: 0,
      days: undefined,
      endedUnpatched: { removed: 1 },
    });
  });

  test('of a group that a current one replaced ends when it was first gone, and counts as a patch', async () => {
    const { record } = await overdue();
    record.prod.nodegroups.clear();
    await record.scan('07-18');
    record.prod.addNodegroup('web-green', { releaseVersion: NEWEST });
    await record.scan('07-19');
    const history = await record.history();
    expect(history).toMatchObject({
      episodes: [{ status: 'replaced', replacedBy: 'nodegroup/web-green', resolvedTo: NEWEST, endedAt: noon('07-18') }],
      timeToPatch: { patched: 1, replaced: 1, days: { median: 3 }, endedUnpatched: { removed: 0 } },
    });
    expect(historyTable(history, { width: 200, colour: false })).toContain(
      '(1 patch, 0 on time, 1 by replacing the pool)',
    );
  });

  test('is never begun by a new cluster that one scan sees', async () => {
    const record = await recorder();
    await record.scan('07-14');
    const region = record.account.region('eu-west-1');
    region.addCluster('ci', { createdAt: '2026-07-15T11:00:00Z' }).addNodegroup('web', { releaseVersion: OLD });
    await record.scan('07-15');
    region.clusters.delete('ci');
    await record.scan('07-16');
    expect([(await record.history()).episodes, record.alerts.length]).toEqual([[], 1]);
  });

  test('is cleared, not patched, by SSM moving back, and begins anew afterwards', async () => {
    const { record } = await overdue();
    await record.scan('07-16', { ssmAsOf: '2026-04-16' });
    await record.scan('07-17');
    expect((await record.history()).episodes).toMatchObject([
      { status: 'cleared' },
      { status: 'open', firstSeenAt: noon('07-17'), announcedAt: noon('07-17') },
    ]);
  });

  test('is cleared by a looser policy, and both policies are shown', async () => {
    const { record } = await overdue();
    record.settings = { ...record.settings, policy: { warnAfterDays: 200, criticalAfterDays: 300 } };
    await record.scan('07-16');
    expect(await record.history()).toMatchObject({
      episodes: [{ status: 'cleared' }],
      policies: [
        { warnAfterDays: 30, firstSeenAt: noon('07-14'), lastSeenAt: noon('07-15') },
        { warnAfterDays: 200, firstSeenAt: noon('07-16') },
      ],
    });
  });

  test('keeps its clock through a snooze, which is listed with its reason', async () => {
    const snooze = { match: { cluster: 'prod' }, until: '2026-07-17', reason: 'Change freeze' };
    const { record, web } = await overdue({ snoozes: [snooze] });
    expect(await record.history()).toMatchObject({
      episodes: [{ status: 'snoozed', announcedAt: undefined }],
      timeToPatch: { open: 1 },
    });
    await record.scan('07-17');
    web.releaseVersion = NEWEST;
    await record.scan('07-19');
    expect(await record.history()).toMatchObject({
      episodes: [{ status: 'patched', days: 4, announcedAt: noon('07-17'), snoozed: { reason: 'Change freeze' } }],
      exceptions: [{ kind: 'snooze', ...snooze, lastSeenAt: noon('07-15'), findings: 1 }],
    });
  });

  test('hands its clock to the AMI finding that takes its place', async () => {
    const record = await recorder();
    const release = RELEASES.find(
      (entry) => entry.kubernetesVersion === '1.30' && entry.amiType.startsWith('AL2023_x86_64_S'),
    )!;
    record.prod.version = '1.30';
    record.prod.addNodegroup('web', { releaseVersion: release.releaseVersion });
    await record.scan('07-15');
    await record.scan('07-30');
    expect((await record.history()).episodes).toMatchObject([
      { check: 'ami-behind', status: 'superseded' },
      { check: 'ami-end-of-life', status: 'open', firstSeenAt: noon('07-30'), days: 15, predatesRecord: true },
    ]);
  });

  test('of health needs two scans to count and two to end, as in Slack', async () => {
    const record = await recorder({ checks: ['nodegroup-health'] });
    const web = record.prod.addNodegroup('web', { releaseVersion: NEWEST });
    for (const [index, isIll] of [true, false, true, true, false, false].entries()) {
      web.status = isIll ? 'DEGRADED' : 'ACTIVE';
      await record.scan(`07-2${index}`);
    }
    expect((await record.history()).episodes).toMatchObject([
      { status: 'fixed', firstSeenAt: noon('07-22'), announcedAt: noon('07-23'), endedAt: noon('07-25') },
    ]);
  });

  test('starts at its announcement when the scan that first saw it is missing', async () => {
    const { record, firstSeen } = await overdue();
    await record.scan('07-17');
    record.objects.delete(firstSeen);
    expect((await record.history()).episodes).toMatchObject([{ firstSeenAt: noon('07-15'), days: 2 }]);
  });

  test('is whole under --since if it reaches that day, and left out if it does not', async () => {
    const { record, web } = await overdue();
    web.releaseVersion = NEWEST;
    await record.scan('07-17');
    await record.scan('07-18');
    expect(await record.history('2026-07-17')).toMatchObject({
      episodes: [{ days: 2 }],
      scans: { count: 2 },
      unchecked: [],
    });
    expect((await record.history('2026-07-18')).episodes).toEqual([]);
  });
});

describe('saved scans', () => {
  const config = withDefaults();
  const saved = (day, fleet, rest = {}) => {
    const now = new Date(noon(day));
    return decodeScan(encodeScan(savedScanOf(scanOf(fleet, rest, config, now), config, now, undefined)));
  };
  const replay = (scans) => {
    const log = new EpisodeLog();
    for (const [day, fleet] of Object.entries(scans)) log.add(saved(day, fleet));
    return log.episodes();
  };
  const pool = (findings, current = 'ami-1') => [group('', findings, { resource: 'karpenter/gpu', current })];

  test('keep notes and creation times', () => {
    const [notes, createdAt] = [[{ region: 'eu-west-1', code: 'hybrid-nodes', text: 'Not checked' }], noon('07-01')];
    expect(saved('07-14', [cluster('prod', { createdAt })], { notes }).report).toMatchObject({
      notes,
      inventory: [{ createdAt }],
    });
  });

  test('make one episode of a pool that idles, and whose finding changes its check', () => {
    const [aged, behind] = [pool({ 'ami-age': 'warning' }), pool({ 'ami-behind': 'warning' })];
    expect(
      replay({ '07-01': aged, '07-02': [], '07-09': [], '07-10': behind, '07-11': [], '07-13': pool({}, 'ami-2') }),
    ).toEqual([
      expect.objectContaining({
        check: 'ami-behind',
        status: 'patched',
        firstSeenAt: noon('07-01'),
        days: 12,
        absentSince: undefined,
      }),
    ]);
  });

  test('do not count the 14 idle days of a pool that never comes back', () => {
    expect(replay({ '07-01': pool({ 'ami-age': 'warning' }), '07-02': [], '07-16': [] })).toMatchObject([
      { status: 'removed', endedAt: noon('07-02'), days: 1 },
    ]);
  });
});

test('whatever happens to a fleet, the history ends the episodes that Slack ended, as and when it did', async () => {
  const record = await recorder({ policy: { warnAfterDays: 10, criticalAfterDays: 40 } });
  const line = RELEASES.filter(
    (entry) => entry.kubernetesVersion === '1.35' && entry.amiType === 'AL2023_x86_64_STANDARD',
  );
  const step = fc.record({ name: fc.constantFrom('a', 'b', 'c'), act: fc.nat(9), back: fc.nat(3) });
  for (const [index, { name, act, back }] of fc.sample(step, { seed: 7, numRuns: 70, unbiased: true }).entries()) {
    const day = new Date(Date.parse('2026-03-01') + 2 * index * DAY).toISOString().slice(0, 10);
    const { releaseVersion } = line.filter(({ date }) => date <= day).slice(-1 - back)[0];
    if (act < 2) record.prod.nodegroups.delete(name);
    else if (act < 7) record.prod.addNodegroup(name, { releaseVersion, status: act === 2 ? 'UPDATING' : 'ACTIVE' });
    await record.scan(day.slice(5), act === 7 ? BLIND : act === 8 ? { denied: { action: 'eks:ListClusters' } } : {});
  }
  const said = record.alerts.flatMap(({ createdAt, items }) =>
    items
      .flatMap(({ findings }) => findings)
      .map(({ id, change, replacedBy, daysGone = 0 }) => {
        const at = new Date(Date.parse(createdAt) - daysGone * DAY).toISOString();
        return { change, line: `${at} ${id} ${replacedBy ? 'replaced' : change}` };
      }),
  );
  const lines = (keep: (change) => boolean) => said.flatMap(({ change, line }) => (keep(change) ? line : [])).sort();
  const { episodes } = await record.history();
  const ended = episodes.filter(({ endedAt }) => endedAt);
  expect(ended.map(({ endedAt, id, status }) => `${endedAt} ${id} ${status}`).sort()).toEqual(lines(isResolution));
  expect(episodes.map(({ announcedAt, id }) => `${announcedAt} ${id} opened`).sort()).toEqual(
    lines((change) => change === 'opened'),
  );
  expect(new Set(ended.map(({ status }) => status))).toEqual(new Set(['patched', 'removed']));
});

test('the figures are of patched AMI findings alone, and say what they leave out', () => {
  const episodes = (status: string, days: number[], check = 'ami-behind') =>
    days.map((days) => ({ status, days, check }) as Episode);
  expect(
    timeToPatch(
      [
        ...episodes('patched', [100, 9, 8, 7, 6, 5, 4, 3, 2, 1]),
        ...episodes('open', [1, 200]),
        ...episodes('snoozed', [50]),
        ...episodes('removed', [0]),
        ...episodes('open', [900], 'version-support'),
      ],
      [],
    ),
  ).toMatchObject({
    patched: 10,
    days: { median: 5.5, p90: 9, longest: 100 },
    open: 3,
    openDays: { median: 50, p90: 200 },
    openPastMedian: 2,
  });
});

test('days with no readable scan and days with no complete one are listed, but not today', async () => {
  const { record } = await overdue();
  await record.scan('07-18T01:00', BLIND);
  await record.scan('07-18T07:00');
  await record.scan('07-19', BLIND);
  await record.scan('07-20', BLIND);
  const damaged = await record.scan('07-21');
  record.objects.set(damaged, record.objects.get(damaged)!.subarray(0, 100));
  record.now = new Date('2026-07-23T23:00Z');
  expect((await record.history('2026-07-10')).unchecked).toMatchObject([
    { kind: 'no-scan', from: '2026-07-10', to: '2026-07-13', days: 4 },
    { kind: 'no-scan', from: '2026-07-16', to: '2026-07-17' },
    { kind: 'incomplete', from: '2026-07-19', to: '2026-07-20', reason: expect.stringContaining('denied') },
    { kind: 'no-scan', from: '2026-07-21', to: '2026-07-22' },
    { kind: 'unreadable', key: damaged },
  ]);
});

describe('what ran on a day', () => {
  test('includes both releases of a group that was patched then, and survives a blind last scan', async () => {
    const { record, web } = await overdue();
    web.releaseVersion = NEWEST;
    await record.scan('07-15T18:00');
    await record.scan('07-15T23:59', BLIND);
    await record.scan('07-16T00:00');
    const { inventory, unchecked, scans } = await record.at('2026-07-15');
    expect(inventory.filter(({ kind }) => kind === 'nodegroup')).toMatchObject([
      { current: OLD, lastSeenAt: noon('07-15'), findings: [{ check: 'ami-behind', severity: 'critical' }] },
      { current: NEWEST, firstSeenAt: '2026-07-15T18:00:00.000Z', findings: [] },
    ]);
    expect([scans.count, unchecked]).toEqual([3, []]);
  });

  test('comes from the nearest earlier day that can be read, never from a later one', async () => {
    const { record } = await overdue();
    record.objects.set(await record.scan('07-17'), Buffer.from('?'));
    await record.scan('07-19');
    expect(await record.at('2026-07-18')).toMatchObject({
      scannedOn: '2026-07-15',
      unchecked: [{ kind: 'no-scan', from: '2026-07-16', to: '2026-07-18' }, { kind: 'unreadable' }],
    });
    await expect(record.at('2026-07-13')).rejects.toThrow('The record begins on 2026-07-14');
  });
});
