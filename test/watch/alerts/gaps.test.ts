import { cluster as clusterItem, deployed, gap, group, timeline } from './timeline';

const region = gap();
const cluster = gap({ cluster: 'prod' });
const run = (line, scans, fleet = []) => scans.map((unchecked) => line.news(fleet, { unchecked }).join());
const inProd = (resource, fields = {}) => gap({ cluster: 'prod', resource, ...fields });

/** A deployment that has announced these gaps. */
function blind(unchecked, fleet = []) {
  const line = deployed(fleet);
  expect(run(line, [unchecked, unchecked], fleet)).toEqual(['', expect.stringMatching(/^lost/)]);
  return line;
}

test('coverage is lost at the second scan in a row, and regained at the first good one', () => {
  const scans = [[region], [], [region], [region], [region], [], []];
  expect(run(deployed(), scans)).toEqual(['', '', '', 'lost eu-west-1', '', 'regained eu-west-1', '']);
});

test('a change of reason is the same gap', () => {
  const scans = [[region], [gap({ reason: 'Throttled' })], [gap({ reason: 'Timed out' })]];
  expect(run(deployed(), scans)).toEqual(['', 'lost eu-west-1', '']);
});

test('a cluster is not regained by its region going dark', () => {
  const scans = [[cluster], [cluster], [region], [region], [cluster], []];
  expect(run(deployed(), scans, [clusterItem('staging')])).toEqual([
    '',
    'lost prod',
    '',
    'lost eu-west-1',
    'regained eu-west-1',
    'regained prod',
  ]);
});

test('a cluster missed first with its region and then alone has been missed twice', () => {
  expect(run(deployed(), [[region], [cluster]])).toEqual(['', 'lost prod']);
});

test('a gap that the first digest admitted is not announced again', () => {
  expect(run(timeline(), [[region], [region], [region], []])).toEqual(['open eu-west-1', '', '', 'regained eu-west-1']);
});

test('a snoozed gap counts for no alert and no alarm', () => {
  const line = deployed([], { snoozes: [{ match: { cluster: 'prod' }, until: '2027-01-01', reason: 'Locked down' }] });
  expect(run(line, [[cluster], [cluster], [cluster]])).toEqual(['', '', '']);
  expect(line.state.gauges.UncheckedScans).toBe(0);
});

test('different things missed once each do not add up to an alarm', () => {
  const line = deployed();
  run(line, [[cluster], [gap({ cluster: 'staging' })]]);
  expect(line.state.gauges.UncheckedScans).toBe(1);
});

describe('a gap that ends unread is not regained', () => {
  const [web, api] = [group('web'), group('api')];

  test.each([
    [region, { regions: ['us-east-1'] }, 'unwatched eu-west-1'],
    [inProd('cluster', { check: 'insight' }), { checks: ['ami-behind'] }, 'unwatched cluster'],
    [inProd('addon/*'), { checks: ['ami-behind'] }, 'unwatched addon/*'],
    [inProd('nodegroup/web'), { checks: ['nodegroup-health'] }, 'unwatched nodegroup/web'],
  ])('%j is unwatched under %j', (unchecked, settings, expected) => {
    const line = blind([unchecked], [web]);
    line.settings = settings;
    expect(run(line, [[], []], [web])).toEqual([expected, '']);
  });

  test.each([
    [gap({ cluster: 'ci' }), 'removed ci'],
    [gap({ cluster: 'ci', resource: 'addon/*' }), 'removed addon/*'],
    [inProd('nodegroup/web'), 'removed nodegroup/web'],
  ])('%j is removed with its resource', (unchecked, expected) => {
    const line = blind([unchecked], [web, clusterItem('ci')]);
    const notes = [{ region: 'eu-west-1', cluster: 'ci', code: 'deleted-cluster' }];
    expect(line.news([], { notes })).toEqual([expected]);
  });

  test('and its message keeps to the changes that programs know', () => {
    const [{ title, severity, coverage }] = blind([gap({ cluster: 'ci' })], [clusterItem('ci')]).scan();
    expect([title, severity, coverage.items]).toEqual(['1 unchecked item removed', 'info', []]);
  });

  test.each([
    [cluster, inProd('nodegroup/web'), 'prod'],
    [region, cluster, 'eu-west-1'],
    [inProd('nodegroup/web'), inProd('nodegroup/web', { check: 'ami-behind' }), 'nodegroup/web'],
    [inProd('addon/*'), inProd('addon/vpc-cni'), 'addon/*'],
  ])('%j is still lost while %j hides all of it', (wide, narrow, name) => {
    const fleet = [web, group('', {}, { resource: 'addon/vpc-cni' })];
    const line = blind([wide], fleet);
    expect(run(line, [[narrow], [narrow]], fleet)).toEqual(['', '']);
    expect(line.state.gauges.UncheckedScans).toBe(4);
    expect(run(line, [[]], fleet)).toEqual([`regained ${name}`]);
  });

  test('of a cluster that is read in part, only those parts are regained', () => {
    expect(run(blind([cluster]), [[inProd('nodegroup/web')], []], [web, api])).toEqual([
      'lost nodegroup/web,regained nodegroup/api',
      'regained nodegroup/web',
    ]);
  });

  test('an add-on is not regained by its whole list going dark', () => {
    const scans = [[inProd('addon/*')], [inProd('addon/*')]];
    expect(run(blind([inProd('addon/vpc-cni')]), scans)).toEqual(['', 'lost addon/*']);
  });

  test('an unchecked pool with no nodes is idle for 14 days, and raises no alarm meanwhile', () => {
    const [fleet, unchecked] = [[group('', {}, { resource: 'karpenter/gpu' })], [inProd('karpenter/gpu')]];
    const line = blind(unchecked, fleet);
    expect(run(line, [[], []])).toEqual(['', '']);
    expect(line.state.gauges.UncheckedScans).toBe(0);
    expect(run(line, [unchecked, unchecked], fleet)).toEqual(['', '']);
    line.scan();
    expect(line.news([], { hours: 14 * 24 })).toEqual(['removed karpenter/gpu']);
  });
});

test('a second check that stumbles on the same thing is not announced again', () => {
  const line = blind([inProd('nodegroup/web', { check: 'ami-behind' })], [group('web')]);
  const both = [inProd('nodegroup/web')];
  expect(run(line, [both, both], [group('web')])).toEqual(['', '']);
});

test.each([
  [{ resource: 'cluster', check: 'insight', reason: 'EKS could not evaluate Skew' }, 'insight-unknown', []],
  [{ resource: 'cluster', check: 'insight' }, 'insight-unknown', ['regained cluster']],
  [{ cluster: undefined }, 'missing-grant', ['regained eu-west-1']],
  [{ resource: 'fargate/*' }, 'fargate-unread', []],
  [{ resource: 'addon/*' }, 'self-managed-addons', ['regained addon/*']],
])("the first release's gap %j, which turns into the note %s, says %j", (scope, code, expected) => {
  const unchecked = gap({ cluster: 'prod', ...scope });
  const line = blind([unchecked]).upgrade();
  expect(line.news([clusterItem('prod')], { notes: [{ ...unchecked, code }] })).toEqual(expected);
  expect([...line.state.gaps, ...line.state.dormantGaps]).toEqual([]);
});

describe('a snooze', () => {
  const snoozing = (...matches) => ({
    snoozes: matches.map((match) => ({ match, until: '2027-01-01', reason: 'Known' })),
  });
  const tags = { env: 'dev' };
  const fleet = [clusterItem('dev', { tags }), group('web', {}, { tags })];
  const unread = [clusterItem('dev', { status: undefined }), group('web', {}, { status: undefined }), group('api')];

  test.each([
    [[{ tags }], gap({ cluster: 'dev' })],
    [[{ tags }], inProd('nodegroup/web')],
    [[{ cluster: 'prod', check: 'addon-*' }], inProd('addon/*')],
    [[{ cluster: 'prod', check: 'addon-*' }], inProd('addon/vpc-cni')],
    [[{ cluster: 'dev', check: '*' }], gap({ cluster: 'dev' })],
    [[{ check: 'ami-*' }, { check: ['nodegroup-*', 'version-*'] }], inProd('nodegroup/web')],
  ])('on %j silences %j, which digests show as snoozed', (matches, hidden) => {
    const line = deployed(fleet, snoozing(...matches));
    expect(run(line, [[hidden], [hidden], [hidden]], unread)).toEqual(['', '', '']);
    expect(line.state.gauges.UncheckedScans).toBe(0);
    expect(line.scan(unread, { unchecked: [hidden], hours: 168 })).toMatchObject([
      {
        severity: 'info',
        title: 'Weekly digest: all is well but for 1 snoozed',
        coverage: { items: [{ change: 'snoozed' }] },
      },
    ]);
  });

  test.each([
    [{ cluster: 'prod', check: 'addon-*' }, cluster],
    [{ cluster: 'prod', check: 'ami-behind' }, inProd('karpenter/*')],
    [{ resource: 'addon/vpc-cni' }, inProd('addon/*')],
    [{ cluster: 'prod' }, region],
  ])('on %j does not silence %j, which hides more', (match, hidden) => {
    expect(run(deployed([], snoozing(match)), [[hidden], [hidden]])).toEqual(['', expect.stringMatching(/^lost/)]);
  });

  test('on all that there is does not make a blind scan well', () => {
    const [{ title, severity }] = timeline(snoozing({ cluster: 'prod' })).scan([], { unchecked: [cluster] });
    expect([title, severity]).toEqual(['First scan: nothing checked, 1 snoozed', 'info']);
  });
});
