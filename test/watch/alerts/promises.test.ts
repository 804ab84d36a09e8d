import fc from 'fast-check';
import { A, exposed, flaw } from './flaws';
import { ACCOUNT, dark, deployed, gap, group, OTHER, THIRD } from './timeline';

const ACCOUNTS = [ACCOUNT, OTHER, THIRD];
const route = (name, match, goesOn) => ({ name, type: 'teams', parameter: `/${name}`, match, continue: goesOn });
const ROUTES = [route('urgent', { severity: 'critical' }, true), route('theirs', { account: OTHER }, false)];
const takers = (account, severity) => [
  ...(severity === 'critical' ? ['urgent'] : []),
  account === OTHER ? 'theirs' : 'default',
];

const scans = (one) =>
  fc.array(fc.record({ ...one, hours: fc.constantFrom(6, 6, 6, 168) }), { minLength: 4, maxLength: 14 });
const severity = fc.constantFrom(undefined, 'warning', 'critical');
const account = fc.record({ severity, sight: fc.constantFrom('read', 'read', 'read', 'dark', 'region', 'left') });

test('over accounts that fail, leave and return, each route hears of a finding once, and of its end only when it has ended', () => {
  const history = scans({
    accounts: fc.tuple(account, account, account),
    unlisted: fc.constantFrom(false, false, false, true),
  });
  fc.assert(
    fc.property(history, (steps) => {
      const line = deployed([], { accounts: ACCOUNTS, routes: ROUTES });
      const open = new Map(ACCOUNTS.map((id) => [id, { severity: undefined, routes: new Set() }]));
      for (const { accounts, unlisted, hours } of steps) {
        const each = accounts.map((one, i) => ({ ...one, id: ACCOUNTS[i] }));
        line.settings = { accounts: each.filter(({ sight }) => sight !== 'left').map(({ id }) => id), routes: ROUTES };
        const fleet = each.map(({ id, severity }) => group('web', severity && { insight: severity }, { account: id }));
        const unchecked = [
          ...(unlisted ? [dark()] : []),
          ...each.flatMap(({ id, sight }) => ({ dark: dark(id), region: gap({ account: id }) })[sight] ?? []),
        ];

        const expected = each.flatMap(({ id, severity, sight }) => {
          const known = open.get(id);
          const hasLeft = sight === 'left' && !unlisted;
          if (!hasLeft && (sight !== 'read' || (unlisted && id !== ACCOUNT))) return [];
          const tell = (routes, change) => [...routes].map((name) => `${name}: ${change} ${id[0]} web`);
          if (hasLeft || !severity) {
            open.set(id, { severity: undefined, routes: new Set() });
            return tell(known.routes, hasLeft ? 'unwatched' : 'fixed');
          }
          const unaware = takers(id, severity).filter((name) => !known.routes.has(name));
          open.set(id, { severity, routes: new Set([...known.routes, ...unaware]) });
          const isWorse = known.severity === 'warning' && severity === 'critical';
          return [...tell(unaware, 'opened'), ...tell(isWorse ? known.routes : [], 'escalated')];
        });
        const heard = line.heard(fleet, { unchecked, hours }).filter((item) => /(?<!open) . web$/.test(item));
        expect(heard.sort()).toEqual(expected.sort());
      }
    }),
    { seed: 14, numRuns: 120 },
  );
});

test('no route hears twice that an account is lost, and each hears in the end that it is back', () => {
  const routes = [route('copy', {}, true), ROUTES[1]];
  fc.assert(
    fc.property(scans({ unread: fc.subarray([...ACCOUNTS, '*']) }), (steps) => {
      const line = deployed([], { accounts: ACCOUNTS, routes });
      const lost = new Set();
      for (const { unread } of [...steps, { unread: [] }]) {
        for (const item of line.heard([], { unchecked: unread.map((id) => dark(id)) })) {
          const key = item.replace(/ lost| regained/, '');
          expect(lost.has(key)).toBe(item.includes('regained'));
          if (!lost.delete(key)) lost.add(key);
        }
      }
      expect([...lost]).toEqual([]);
    }),
    { seed: 15, numRuns: 80 },
  );
});

test('a migration from format version 1, at any point, changes nothing that is heard', () => {
  const gaps = fc.subarray([gap(), gap({ cluster: 'ci' }), gap({ cluster: 'prod', resource: 'karpenter/gpu' })]);
  const history = scans({
    lag: fc.constantFrom('info', 'warning', 'critical'),
    cves: fc.subarray([A]),
    severity,
    unchecked: gaps,
  });
  fc.assert(
    fc.property(history, (steps) => {
      const [plain, migrated] = [deployed(), deployed()];
      for (const { lag, cves, severity, ...options } of steps) {
        const fleet = [
          exposed('web', cves, lag),
          ...(severity ? [group('api', { 'nodegroup-health': severity })] : []),
        ];
        const next = (line) => line.scan(fleet, { ...options, flaws: [flaw(A)] });
        expect(next(migrated.migrate())).toEqual(next(plain));
      }
    }),
    { seed: 16, numRuns: 40 },
  );
});
