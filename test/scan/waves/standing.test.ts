import fc from 'fast-check';
import { withDefaults } from '../../../lib/config/config';
import { DAY } from '../../../lib/model/time';
import type { WavePool } from '../../../lib/model/waves';
import { AL2023 } from '../../../lib/scan/ami/families';
import { standingsIn } from '../../../lib/scan/waves/standing';

const RELEASES = [1, 2, 3, 4, 5].map((n) => AL2023.parse(`1.35.${n}-20260${n}01`)!);
const NOW = new Date('2026-07-20T12:00:00Z');
const SOAK = 3;
const config = withDefaults({ rollout: { waves: ['0', '1', '2'].map((name) => ({ name, soakDays: SOAK })) } });
const scope = { account: 'all', region: 'all', cluster: 'all' } as const;

const groups = fc.array(
  fc.record({
    wave: fc.nat(2),
    runs: fc.nat(4),
    nodes: fc.constantFrom(3, 3, 3, 0),
    days: fc.constantFrom(30, 30, SOAK, SOAK - 0.01, undefined),
    sick: fc.constantFrom(false, false, false, false, true),
  }),
  { minLength: 3, maxLength: 7 },
);

function poolOf({ wave, runs, nodes, days, sick }, index: number, recommended: number): WavePool {
  const line = { amiType: 'AL2023_x86_64_STANDARD', kubernetesVersion: '1.35' };
  const since = days && new Date(NOW.getTime() - days * DAY).toISOString();
  const image = { ...line, release: RELEASES[runs], recommended: RELEASES[recommended], nodes, since };
  return {
    ...{ account: '111122223333', region: 'eu-west-1', cluster: 'c', resource: `nodegroup/${index}`, wave: `${wave}` },
    ...{ launch: {}, byRelease: true, urgent: [], group: { fault: sick ? 'is DEGRADED' : undefined } },
    images: [{ ...image, ownImage: false, declared: true }],
    offers: RELEASES.slice(runs + 1).map((release) => ({ release, fix: { action: 'check-drain' }, mends: [] })),
  };
}

test('a group moves exactly when a newer release is proved, and to that release', () => {
  let followed = 0;
  fc.assert(
    fc.property(groups, fc.integer({ min: 3, max: 4 }), (all, recommended) => {
      const pools = all.map((group, i) => poolOf(group, i, recommended));
      const standingOf = standingsIn({ pools, gaps: [] }, { config, scope, now: NOW });
      all.forEach(({ wave, runs }, i) => {
        const before = all.filter((other) => other.wave === wave - 1 && other.nodes > 0);
        const target = wave === 0 ? recommended : Math.min(...before.map((other) => other.runs));
        const isProved = before.every(({ sick, runs, days = 0 }) => !sick && (runs > target || days >= SOAK));
        const moves = isProved && runs < target && target <= recommended;
        const standing = standingOf(pools[i]);
        expect(standing?.kind === 'move' && standing.offer.release).toBe(moves && RELEASES[target]);
        if (moves && wave > 0) followed++;
      });
    }),
    { numRuns: 500 },
  );
  expect(followed).toBeGreaterThan(50);
});
