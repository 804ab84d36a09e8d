import { HOUR } from '../../lib/model/time';
import { REGIONS } from './world';

const RANK = { fine: 0, warning: 1, critical: 2, 'end-of-life': 3 };

/**
 * What the channel should hear, from the rules in docs/alerts.md and the truth about the fleet. It shares no code with
 * lib/watch/alerts. Each expected alert says `what` about a `subject`, in a message that was made between `from` and `by`.
 */
export function createExpectation(world) {
  const expected = [];
  const groups = new Map(world.groups.map(({ id }) => [id, { level: 'fine' }]));
  const regions = new Map(REGIONS.map((region) => [region, { darkScans: 0 }]));
  const releases = new Set();
  const newest = new Map();
  let lastLook;

  function observeGroup(group, now) {
    const known = groups.get(group.id);
    const truth = world.truthOf(group, now);
    const expectAlert = (what) => expected.push({ subject: group.id, what, from: known.seenAt ?? now, by: now });
    if (truth === 'absent') {
      known.absentSince ??= now;
      if (known.level === 'fine' || now - known.absentSince < 48 * HOUR) return;
      expectAlert('removed');
      known.level = 'fine';
      return;
    }
    if (RANK[truth] > RANK[known.level]) expectAlert(truth);
    if (truth === 'fine' && known.level !== 'fine') {
      expectAlert(group.live.releaseVersion === known.release ? 'cleared' : 'patched');
    }
    Object.assign(known, { level: truth, release: group.live.releaseVersion, seenAt: now });
  }

  return {
    expected,
    /** A scan was recorded. `failed` holds the reads that it gave up on. */
    scanned(now, failed) {
      const hides = (group) => (read) =>
        read.region === group.region &&
        (!/\bc\d\d\b/.test(read.arn) ||
          read.arn.endsWith(`/${group.cluster.name}`) ||
          read.arn.includes(`/${group.cluster.name}/${group.live.name}`));
      for (const group of world.groups) if (!failed.some(hides(group))) observeGroup(group, now);

      for (const [region, known] of regions) {
        const dark = failed.some((read) => read.region === region && read.action === 'eks:ListClusters');
        // A region in which something else failed may be regained only in part, and then its clusters are named.
        const optional = failed.some((read) => read.region === region);
        if (!dark && known.darkScans >= 2)
          expected.push({ subject: region, what: 'regained', from: now, by: now, optional });
        known.darkScans = dark ? known.darkScans + 1 : 0;
        if (known.darkScans === 1) known.since = now;
        if (known.darkScans === 2) expected.push({ subject: region, what: 'lost', from: known.since, by: now });
      }
    },
    /** ami-release looked at SSM in these regions. */
    looked(now, seenRegions) {
      for (const group of world.groups.filter(({ region }) => seenRegions.includes(region))) {
        if (world.truthOf(group, now) === 'absent') continue;
        const release = world.recommendedTo(group);
        const movedUp = release > (newest.get(group.id) ?? release);
        if (movedUp && !releases.has(release))
          expected.push({ subject: release, what: 'released', from: lastLook, by: now });
        if (movedUp || !newest.has(group.id)) {
          newest.set(group.id, release);
          releases.add(release);
        }
      }
      lastLook = now;
    },
  };
}
