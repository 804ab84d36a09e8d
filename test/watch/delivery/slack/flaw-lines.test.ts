import fc from 'fast-check';
import { A, B, C, exposed, flaw, NEW, note, outage, shown, textsOf, watching } from '../../alerts/flaws';
import { gap, group, overdue } from '../../alerts/timeline';

const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const commandsIn = (text) => [...text.matchAll(/--nodegroup-name (\w+)/g)].map(([, name]) => name);

test('flaws on the same pools share one item, which comes first and has each command', () => {
  const late = group('late', { 'ami-behind': { severity: 'critical', daysBehind: 90 } });
  const [alert] = watching().scan([late, ...['a', 'b', 'c'].map((name) => exposed(name, [A, B, C]))]);
  expect(alert.title).toBe(`3 node groups exposed to ${A} (known exploited) and 2 more flaws, 1 node group overdue`);
  const [, item, next] = textsOf(alert);
  expect(item.split('\n').slice(0, 2)).toEqual([
    `🔴 *${A}*, *${B}* · known exploited · listed by CISA on 2026-07-18 · kernel6.12`,
    `and *${C}* · rated Critical · kernel6.12 · 3 node groups exposed`,
  ]);
  expect(commandsIn(item)).toEqual(['a', 'b', 'c']);
  expect(item).toContain('patchwatch drain');
  expect(next).toContain('prod / late');
});

test('a pool with two flaws counts for both, and its command is given once', () => {
  const [alert] = watching().scan([exposed('a', [A]), exposed('b', [A, C]), exposed('c', [C])]);
  expect(alert.title).toBe(`2 node groups exposed to ${A} (known exploited), 1 more exposed to other flaws`);
  expect(shown(alert).match(/\d node groups exposed$/gm)).toEqual(Array(2).fill('2 node groups exposed'));
  expect(commandsIn(shown(alert))).toEqual(['a', 'b', 'c']);
  expect(shown(alert)).toContain('Also exposed: prod / b (as above)');
});

test('the counts stay true when the alert lists only some pools, and other findings are still listed', () => {
  const pools = many(300, (i) => exposed(`g${i}`, i < 120 ? [A, C] : [A], 'warning'));
  const line = watching();
  const [alert] = line.scan([...pools, overdue('late')]);
  const ids = alert.items.flatMap(({ findings }) => findings.map(({ id }) => id));
  expect(ids.length).toBeLessThan(601);
  expect(new Set(ids).size).toBe(ids.length);
  expect(shown(alert)).toMatch(
    new RegExp(`${A}\\*.* 300 node groups exposed[^]*and 291 more[^]*${C}\\*.* 120 node groups`),
  );
  expect(shown(alert)).toContain('prod / late');
  expect(shown(alert)).not.toContain('more finding');

  const [end] = line.scan([...pools.map((pool) => ({ ...pool, findings: {}, current: NEW })), overdue('late')]);
  expect(end.title).toBe('300 patched');
  expect(textsOf(end)[1].split('\n')).toEqual([
    expect.stringContaining('and 116 more'),
    expect.stringContaining('and 176 more'),
  ]);
  expect(shown(end)).not.toContain('more finding');
});

test('what blocks the update is said once, above the command', () => {
  const web = exposed('web', [A], 'warning');
  web.findings['update-blocked'] = {
    severity: 'warning',
    summary: 'no free addresses',
    blockers: ['addresses'],
    fix: 'Add a subnet.',
    fixKind: 'advice',
  };
  const text = watching({ checks: Object.keys(web.findings) }).slack([web]);
  expect(text.match(/free addresses|--nodegroup-name|more finding/g)).toEqual(['free addresses', '--nodegroup-name']);
});

test('an overdue pool says what its update fixes, in full or on one line', () => {
  const text = watching().slack(many(12, (i) => exposed(`g${i}`, [], 'warning')));
  expect(text.match(/^.*fixes 41 CVEs, 1 known exploited/gm)).toEqual([
    expect.stringContaining('For each of these'),
    expect.stringMatching(/^🟠 (prod \/ g\d+(, | · )){4}/u),
  ]);
});

test('text from a feed mentions nobody, links nowhere and formats nothing', () => {
  const packages = ['<!channel> <https://example.com|x> *b*'];
  const options = { ...outage({ failure: packages[0] }), flaws: [flaw(A, 'exploited', { packages })], hours: 168 };
  const text = watching().slack([exposed('web')], options);
  expect(text.match(/&lt;!channel&gt;/g)).toHaveLength(2);
  expect(text).not.toMatch(/<|\*b\*/);
});

test('any number of flaws and pools fits SNS and Slack, and no flaw goes uncounted', () => {
  const sizes = fc.record({
    pools: fc.constantFrom(1, 7, 150),
    flaws: fc.constantFrom(1, 30, 100),
    name: fc.constantFrom(1, 200),
    nested: fc.boolean(),
  });
  fc.assert(
    fc.property(sizes, (size) => {
      const flaws = many(size.flaws, (i) =>
        flaw(`CVE-2026-${2000 + i}`, 'exploited', {
          exploitedSince: `2026-06-${10 + (i % 20)}`,
          packages: many(9, (p) => `${p}${'p'.repeat(size.name)}`),
        }),
      );
      const ids = flaws.map(({ id }) => id);
      const name = (kind, i) => `${kind}${i}${'x'.repeat(size.name)}`;
      const pools = many(size.pools, (i) =>
        exposed(name('g', i), ids.slice(size.nested ? i % size.flaws : 0), 'warning'),
      );
      const line = watching();
      line.scan(many(40, (i) => overdue(name('ended', i))));
      const others = many(40, (i) => [overdue(name('late', i)), group(name('ended', i), {}, { current: NEW })]).flat();
      const unchecked = many(20, (i) => gap({ cluster: name('c', i), reason: name('reason', i) }));
      const notes = [
        note('flaw-unfixed', { names: ids }),
        ...many(5, (i) => note('flaws-unknown', { text: name('why', i) })),
      ];
      const [alert] = line.scan([...pools, ...others], { ...outage(), flaws, unchecked, notes, hours: 168 });

      expect(Buffer.byteLength(JSON.stringify(alert))).toBeLessThan(254 * 1024);
      const texts = textsOf(alert);
      expect(texts.length).toBeLessThanOrEqual(50);
      expect(texts.join('').length).toBeLessThanOrEqual(13_000);
      expect(texts.filter((text) => text.split('```').length % 2 === 0)).toEqual([]);
      const body = texts.slice(1).join('\n');
      const counted = [...body.matchAll(/and (\d+) more flaw/g)].reduce((sum, [, count]) => sum + Number(count), 0);
      expect(body.match(/\*CVE-/g).length + counted).toBe(size.flaws);
      expect(body).toContain('--nodegroup-name');
    }),
    { seed: 13, numRuns: 14 },
  );
});
