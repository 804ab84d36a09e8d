import { URGENCY_WORDS } from '../../cve/words';
import { groupBy, unique } from '../../model/collections';
import { locationId } from '../../model/finding';
import type { Flaw } from '../../model/flaw';
import type { Fleet } from '../../model/fleet';
import { valueOf } from '../../model/read';
import { STEP } from '../fixes/steps';
import { coveredImageOf, NOT_COVERED } from '../flaws/covered';
import { IN_PLACE_NOTE, moveOf, type Flaws } from '../flaws/exposure';
import { isFixable, mergeFlaws, urgentIn, type UrgentFlaw } from '../flaws/urgent';
import { compareWithRecommended, recommendedFor } from '../image-status';
import { partsByPool, poolsOf, type Pool } from '../pools';
import { amiBehind, RELEASE_NOTES } from './ami-behind';
import type { Check, CheckContext, Judgement } from './check';
import { judgePools } from './judge-pools';

/** A finding names more flaws than this only by their ids. */
const MOST_EXPLAINED = 3;

function fixableIn(pool: Pool, flaws: Flaws): UrgentFlaw[] {
  const image = valueOf(coveredImageOf(pool));
  return image ? urgentIn(pool, image, flaws).flaws.filter(isFixable) : [];
}

/** The flaws that the findings on these pools name. */
export function flawsNamed(pools: readonly Pool[], flaws: Flaws): Flaw[] {
  return mergeFlaws(pools.flatMap((pool) => fixableIn(pool, flaws).map(({ flaw }) => flaw)));
}

function summaryOf([first, ...rest]: readonly Flaw[]): string {
  const why = first?.reasons.map((reason) => URGENCY_WORDS[reason]).join(', ');
  return `exposed to ${first?.id ?? ''} (${why ?? ''})${rest.length > 0 ? ` and ${rest.length} more` : ''}`;
}

/** Flaws that one advisory fixes share a sentence. */
function notesOf(own: readonly UrgentFlaw[]): string[] {
  const alike = groupBy(own, ({ advisory, fixedIn, flaw }) => `${advisory ?? flaw.id}/${fixedIn ?? ''}`);
  const notes = [...alike.values()].slice(0, MOST_EXPLAINED).flatMap(([first, ...rest]) => {
    const { flaw, package: name, version, advisory, fixedIn = '', caveats = [] } = first;
    const ids = rest.length > 0 ? `${flaw.id} and ${rest.length} more are` : `${flaw.id} is`;
    const where = advisory && name && version ? `in ${name} ${version} (${advisory}), and ` : '';
    return [`${ids} ${where}first fixed in ${fixedIn}.`, ...caveats];
  });
  return unique(notes);
}

function judge(pool: Pool, parts: readonly Pool[], { now, checks, flaws }: CheckContext): Judgement {
  // The same failure is one gap, and ami-behind knows when it is none.
  const unread = (unchecked: string): Judgement => (checks.includes(amiBehind.id) ? { deferred: true } : { unchecked });
  const covered = coveredImageOf(pool);
  if (!covered.ok && covered.code !== NOT_COVERED) return unread(covered.reason);
  // An image whose lineage broke off may be the same one as before.
  if (!covered.ok) return { deferred: pool.runs.ok && pool.runs.value.builder === 'custom' && !!pool.runs.value.lost };
  const image = covered.value;
  const comparison = compareWithRecommended(image, now);
  if (!comparison.ok) return unread(comparison.reason);
  if (comparison.value.position !== 'behind') return {};
  if (!flaws) return { deferred: true };

  const own = fixableIn(pool, flaws);
  const moveTo = own[0]?.moveTo;
  if (moveTo === undefined) return { deferred: urgentIn(pool, image, flaws).inDoubt };
  const all = flawsNamed(parts, flaws);
  return {
    finding: {
      severity: 'critical',
      summary: `${image.base ? 'its base image is ' : ''}${summaryOf(all)}`,
      fix: moveOf(pool, image, comparison.value, moveTo, flaws.data, now),
      cves: all.map(({ id }) => id),
      ...(all.some(({ reasons }) => reasons.includes('exploited')) && { exploited: true }),
      current: pool.current,
      recommended: moveTo === image.target ? recommendedFor(pool, comparison.value) : undefined,
      ...comparison.value.lag,
      notes: [...notesOf(own), ...(image.line.family.updatesInPlace ? [IN_PLACE_NOTE] : [])],
      links: [{ label: RELEASE_NOTES, url: image.line.family.notesUrl({ label: moveTo }) }],
    },
  };
}

function run(fleet: Fleet, context: CheckContext): ReturnType<Check['run']> {
  const parts = partsByPool(poolsOf(fleet));
  return judgePools(amiVulnerable, fleet, context, (pool) => {
    return judge(pool, parts.get(locationId(pool.location)) ?? [pool], context);
  });
}

export const amiVulnerable: Check = {
  id: 'ami-vulnerable',
  kind: 'flaw',
  needs: ['nodegroups', 'instances', 'releases', 'flaws'],
  step: STEP.patchNodes,
  docs: {
    finds: 'A pool with an urgent security flaw that a newer release fixes',
    severity: '`critical`',
    details: `Some flaws cannot wait for \`warnAfterDays\`. This check is \`critical\`, however few days the pool is behind, when its release
has a flaw that a newer release fixes, and one of these holds:

- The flaw is in CISA's catalog of known exploited vulnerabilities.
- The vendor rates its advisory Critical. That rating covers every flaw in the advisory.
- You have listed it in \`cveWatch\`, in [the configuration](configuration.md).

A rating of Important is not enough, since nearly every release fixes such a flaw. The finding's \`cves\` lists the ids, most
urgent first, and the report's \`flaws\` says why each is urgent. The fix moves the pool to the recommended release. If that
release is known to have the flaw again, the fix names the last release that did not. With [waves](plan.md#waves-in-scans-and-alerts),
it names the wave's release if that has the fix, and otherwise the command for an emergency round.

The check covers Amazon Linux 2023 and Bottlerocket, and your own images through their base. It compares published lists
of packages with published advisories, and never looks inside a node. [Finding a CVE](cve.md) says what that can and
cannot show.

The lists come from public feeds, so the check never makes a pool unchecked for want of them, and never changes an exit
code to 3. Instead, a [note](#notes) says what was not checked, and a finding that is open stays open until its pool is on
the recommended release or the feeds answer again. An earlier copy of a feed can still raise a finding.`,
  },
  run,
};
