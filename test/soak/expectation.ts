import { HOUR } from '../../lib/model/time';
import { EVERY, gapId, REGIONS } from './world';

const RANK = { fine: 0, warning: 1, critical: 2, 'end-of-life': 3 };

/**
 * What each route should hear, from the rules in docs/alerts.md and docs/pagerduty.md and the truth about the fleet. It
 * shares no code with lib/watch. Each expected alert says `what` about a `subject`, in a message that was made between
 * `from` and `by`. Each spell is a time for which a group should have an incident.
 */
export function createExpectation(world, { routesOf, pages }) {
  const expected = [];
  const spells = [];
  const groups = new Map(world.groups.map(({ id }) => [id, { level: 'fine' }]));
  const gaps = new Map();
  const releases = new Set();
  const newest = new Map();
  let lastLook;

  const tell = (place, alert) => expected.push(...routesOf(place).map((route) => ({ route, ...alert })));

  /** An incident lasts from the first critical until the finding ends, even if its severity falls meanwhile. */
  function page(subject, level, now) {
    const open = spells.find((spell) => spell.subject === subject && !spell.to);
    if (open && level === 'fine') open.to = now;
    if (pages && !open && RANK[level] >= RANK.critical) spells.push({ subject, from: now });
  }

  function observeGroup(group, now) {
    const known = groups.get(group.id);
    const truth = world.truthOf(group, now);
    const expectAlert = (what) => tell(group, { subject: group.id, what, from: known.seenAt ?? now, by: now });
    if (truth === 'absent') {
      known.absentSince ??= now;
      if (known.level === 'fine' || now - known.absentSince < 48 * HOUR) return;
      expectAlert('removed');
      page(group.id, (known.level = 'fine'), now);
      return;
    }
    if (RANK[truth] > RANK[known.level]) expectAlert(truth);
    if (truth === 'fine' && known.level !== 'fine') {
      expectAlert(group.live.releaseVersion === known.release ? 'cleared' : 'patched');
    }
    page(group.id, truth, now);
    Object.assign(known, { level: truth, release: group.live.releaseVersion, seenAt: now });
  }

  const darkScansOf = (account, region) => gaps.get(gapId(account, region))?.darkScans ?? 0;

  /** `widerFor` counts the scans just past in which the place's whole account was dark, as they count for it too. */
  function observeGap(place, now, { dark, optional = false, widerFor = 0 }) {
    const subject = gapId(place.account, place.region);
    const { darkScans = 0, since = now } = gaps.get(subject) ?? {};
    const after = dark ? Math.max(darkScans, widerFor) + 1 : 0;
    if (!dark && darkScans >= 2) tell(place, { subject, what: 'regained', from: now, by: now, optional });
    if (darkScans < 2 && after >= 2) tell(place, { subject, what: 'lost', from: since, by: now });
    gaps.set(subject, dark ? { darkScans: after, since } : {});
  }

  /** `failed` holds the reads that the account's scan gave up on, and is absent if that scan was lost. */
  function observeAccount(account, failed, now) {
    const isUnlisted = (region) => failed.some((read) => read.region === region && read.action === 'eks:ListClusters');
    const unread = !failed || failed.some(({ action }) => action === 'sts:AssumeRole') || REGIONS.every(isUnlisted);
    const widerFor = darkScansOf(account, EVERY);
    observeGap({ account, region: EVERY }, now, { dark: unread });
    for (const region of REGIONS) {
      const here = failed?.filter((read) => read.region === region) ?? [];
      // A gap stays as it was while its whole account is dark.
      const dark = unread ? darkScansOf(account, region) > 0 : isUnlisted(region);
      // A region in which something else failed may be regained only in part, and then its clusters are named.
      observeGap({ account, region }, now, { dark, widerFor, optional: here.length > 0 });
    }
    if (unread) return;
    const hides = (group) => (read) =>
      read.region === group.region &&
      (!/\bc\d\d\b/.test(read.arn) ||
        read.arn.endsWith(`/${group.cluster.name}`) ||
        read.arn.includes(`/${group.cluster.name}/${group.live.name}`));
    for (const group of world.groups)
      if (group.account === account && !failed.some(hides(group))) observeGroup(group, now);
  }

  return {
    expected,
    spells,
    /** A scan was recorded. `failures` has the failed reads of each account whose result it holds. */
    scanned(now, failures, { unlisted }) {
      observeGap({ account: EVERY, region: EVERY }, now, { dark: unlisted });
      for (const account of world.accounts) observeAccount(account, failures.get(account), now);
    },
    /** ami-release looked at SSM in these regions. */
    looked(now, seenRegions) {
      for (const group of world.groups.filter(({ region }) => seenRegions.includes(region))) {
        if (world.truthOf(group, now) === 'absent') continue;
        const release = world.recommendedTo(group);
        const movedUp = release > (newest.get(group.id) ?? release);
        if (movedUp && !releases.has(release))
          expected.push({ route: 'default', subject: release, what: 'released', from: lastLook, by: now });
        if (movedUp || !newest.has(group.id)) {
          newest.set(group.id, release);
          releases.add(release);
        }
      }
      lastLook = now;
    },
  };
}
