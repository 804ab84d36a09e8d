import { deployed, gap, timeline } from './timeline';

const region = gap();
const cluster = gap({ cluster: 'prod' });
const run = (line, scans) => scans.map((unchecked) => line.news([], { unchecked }).join());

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
  expect(run(deployed(), scans)).toEqual([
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
