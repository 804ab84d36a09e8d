import fc from 'fast-check';
import { renderAlert } from '../../../lib/watch/delivery/slack/render';
import { ACCOUNT, cluster, deployed, gap, group, overdue, timeline } from './timeline';

const SNS_LIMIT = 256 * 1024;
const tagsOf = (count, length, char = 'x') =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`tag-${i}`, char.repeat(length)]));

test.each([
  [48, 100],
  [50, 256],
])('%i tags of %i characters do not hide that a cluster is unchecked', (count, length) => {
  const fleet = [cluster('prod', { tags: { ...tagsOf(count, length), env: 'prod' } })];
  const line = deployed(fleet);
  const alerts = [6, 6, 168].flatMap((hours) => line.scan(fleet, { unchecked: [gap({ cluster: 'prod' })], hours }));
  expect(alerts.map(({ title }) => title)).toEqual(['Coverage lost', 'Weekly digest: not everything could be checked']);
  for (const { coverage } of alerts)
    expect(coverage.items[0].unchecked).toMatchObject([{ cluster: 'prod', tags: { env: 'prod' } }]);
});

test('tags are cut only when there is no room for them, and before any finding is left out', () => {
  const tags = tagsOf(50, 256);
  const listed = (count) =>
    timeline()
      .scan(Array.from({ length: count }, (_, i) => overdue(`g${i}`, { tags })))[0]
      .items.map(({ findings: [{ shortened, fixKind }] }) => [shortened, fixKind]);
  expect(listed(2)).toEqual(Array(2).fill([undefined, 'command']));
  expect(listed(40)).toEqual(Array(40).fill([true, 'command']));
});

test('gaps and notices that do not fit are counted', () => {
  const line = timeline();
  const notice = {
    account: ACCOUNT,
    region: 'eu-west-1',
    code: 'X',
    description: 'x'.repeat(2500),
    clusters: [],
    clusterCount: 0,
  };
  line.notices = Array(100).fill(notice);
  expect(line.scan()[0].title).toBe('First scan: 100 open AWS Health notices');
  const unchecked = Array.from({ length: 500 }, (_, i) => gap({ cluster: `c${i}`, reason: `Reason ${i}` }));
  const text = JSON.stringify(renderAlert(line.scan([], { unchecked, hours: 168 })[0]).blocks);
  expect(text).toContain(`and ${500 - text.match(/Not checked/g).length} more gaps`);
  expect(text).toContain(`and ${100 - text.match(/📅/gu).length} more AWS Health notices`);
});

test('whatever the tags, names and counts, an alert fits SNS, has a title, and lists and admits its blindness', () => {
  const sizes = fc.record({
    char: fc.constantFrom('x', '"', '\u0001', '語', '🙂'),
    tags: fc.constantFrom([0, 0], [48, 100], [50, 256], [3, 20_000]),
    name: fc.constantFrom(1, 100, 1500),
    reason: fc.constantFrom(10, 30_000),
    findings: fc.constantFrom(0, 0, 1, 60),
    gaps: fc.constantFrom(1, 12),
    notices: fc.constantFrom(0, 1, 20),
  });
  fc.assert(
    fc.property(sizes, ({ char, ...size }) => {
      const [tags, reason] = [tagsOf(...size.tags, char), char.repeat(size.reason)];
      const many = (count, make) => Array.from({ length: count }, (_, i) => make(`${i}${char.repeat(size.name)}`));
      const finding = { 'ami-behind': { severity: 'critical', notes: [char.repeat(size.name)] } };
      const groups = many(size.findings, (name) => group(name, finding, { tags }));
      const fleet = [...groups, ...many(size.gaps, (name) => cluster(name, { tags }))];
      const unchecked = many(size.gaps, (name) => gap({ cluster: name, reason: name + reason }));
      const line = deployed([], { accountName: reason });
      const clusters = many(10, (name) => ({ region: 'eu-west-1', cluster: name }));
      line.notices = many(size.notices, (code) => ({
        region: 'eu-west-1',
        code,
        description: reason,
        clusters,
        clusterCount: 10,
      }));

      line.scan([], { unchecked });
      const [[lost], [digest]] = [6, 168].map((hours) => line.scan(fleet, { unchecked, hours }));
      const [ended] = line.scan(groups.map((item) => ({ ...item, findings: {}, current: 'new' })));
      for (const alert of [lost, digest, ended]) {
        expect(Buffer.byteLength(JSON.stringify(alert))).toBeLessThan(SNS_LIMIT - 2000);
        expect(alert.title).toMatch(/^\w/);
        expect(alert.items.length > 0).toBe(size.findings > 0);
      }
      expect(lost.title).toMatch(/coverage lost/i);
      expect(digest.title).toMatch(
        size.findings > 0 ? `${size.findings} node group` : 'not everything could be checked',
      );
      expect(digest.notices.length > 0).toBe(size.notices > 0);
      expect(JSON.stringify(renderAlert(digest).blocks)).toContain('Not checked');
    }),
    { seed: 11, numRuns: 16 },
  );
});
