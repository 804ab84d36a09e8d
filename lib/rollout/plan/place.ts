/** Gives each pool of a wave its one place in the plan. */
import type { Config } from '../../config/config';
import { splitResource, type Finding } from '../../model/finding';
import type { FixAction } from '../../model/fix';
import { UNKNOWN_ACCOUNT } from '../../model/fleet';
import type { WavePool } from '../../model/waves';
import { compareReleases } from '../../scan/ami/families';
import { amiAge } from '../../scan/checks/ami-age';
import { amiEndOfLife } from '../../scan/checks/ami-end-of-life';
import { TOOLS } from '../../scan/fixes/owners';
import { wordFix } from '../../scan/fixes/wording';
import { alongside, type Standing } from '../../scan/waves/standing';
import { partsOfFix, snoozeOf } from '../../text/findings';
import type { PlanPool, PlanStep } from '../plan-file';
import { remedyOf } from './remedies';
import { snoozeIn, stepOf } from './step';

type List = 'leftToOwner' | 'held' | 'current';

export type Placed =
  { readonly list: 'steps'; readonly step: PlanStep } | { readonly list: List; readonly pool: PlanPool };

export interface Subject {
  readonly pool: WavePool;
  readonly standing: Standing | undefined;
  readonly findings: readonly Finding[];
  /** The name of the wave that it follows. */
  readonly before?: string;
  /** `--release` was given. */
  readonly overridden: boolean;
  readonly fixStyle: Config['fixStyle'];
}

type Said = Pick<PlanPool, 'code' | 'reason' | 'to' | 'until' | 'pin' | 'advice' | 'command'>;

export function entryOf(
  { account, region, cluster, resource, current }: WavePool,
  { code, reason, ...rest }: Said,
): PlanPool {
  return { account, region, cluster, resource, code, reason, from: current, ...rest };
}

/** Why `apply` must not update a pool. Nothing for a plain managed group that no other tool owns. */
function ownerOf({ pool: { resource, launch, byRelease, images }, fixStyle }: Subject): Said | undefined {
  const { kind } = splitResource(resource);
  const { owner } = launch;
  if (kind === 'karpenter') return { code: kind, reason: 'Karpenter replaces its nodes' };
  if (owner?.tool === 'cloudformation')
    return { code: owner.tool, reason: `the CloudFormation stack ${owner.stack} owns it` };
  if (owner) return { code: owner.tool, reason: `${TOOLS[owner.tool]} owns it` };
  if (kind === 'self-managed') return { code: kind, reason: 'it is self-managed' };
  if (!byRelease) {
    return {
      code: 'custom-image',
      reason: images[0]?.ownImage ? 'it runs your own image' : 'its launch template sets the image',
    };
  }
  return fixStyle === 'iac' ? { code: 'iac', reason: 'fixStyle is iac, so your code owns it' } : undefined;
}

function pinOf(fix: FixAction): string | undefined {
  if (fix.action === 'rebuild-image') return fix.base?.id;
  if (fix.action === 'move-to-release') return fix.imageId ?? fix.to;
  return 'to' in fix ? fix.to : undefined;
}

function handOver({ pool, fixStyle }: Subject, fix: FixAction): Pick<Said, 'pin' | 'advice' | 'command'> {
  const { account, region, cluster, resource, launch } = pool;
  const words = wordFix({ ...fix, target: { account, region, cluster, resource, ...launch } }, fixStyle);
  return { pin: pinOf(fix), ...partsOfFix(words) };
}

/** For Ubuntu, and for an image of unknown origin. */
function withoutReleases(subject: Subject): [List, Said] {
  const { pool, findings, before, overridden } = subject;
  const { ubuntu } = pool;
  const aged = findings.find(({ check }) => check === amiAge.id);
  if (ubuntu && !ubuntu.fix && !aged)
    return ['current', { code: 'current', reason: "it runs Canonical's current image" }];
  const what = ubuntu ? 'Ubuntu images have no releases to compare' : 'its image cannot be traced to a release of AWS';
  const said = { code: 'custom-image', reason: what };
  if (before !== undefined && !overridden) {
    return ['leftToOwner', { ...said, advice: `Give it the image that you have tried in wave ${before}.` }];
  }
  return ['leftToOwner', { ...said, ...(ubuntu?.fix ? handOver(subject, ubuntu.fix) : partsOfFix(aged ?? {})) }];
}

function reached({ pool, before, overridden }: Subject, standing: Standing & { kind: 'reached' }): [List, Said] {
  const { release } = standing;
  const [lead] = pool.images;
  const old = lead && alongside(lead, pool).find((one) => compareReleases(one.release, release) < 0);
  if (old) {
    const reason = `${release.label} or a later release has been launched already, but some nodes still run ${old.release.releaseVersion}`;
    return [
      'leftToOwner',
      {
        code: 'old-nodes',
        reason,
        advice:
          'If the pool is set to launch the release that you want, drain and replace those nodes one by one, saving their local data first.',
      },
    ];
  }
  if (pool.unread !== undefined) return ['held', { code: 'unread', reason: pool.unread }];
  const order = lead?.recommended ? compareReleases(lead.release, lead.recommended) : -1;
  if (order === 0) return ['current', { code: 'current', reason: 'it runs the recommended release' }];
  if (order > 0)
    return [
      'current',
      { code: 'ahead', reason: 'it is ahead of the recommended release, so its own may have been recalled' },
    ];
  const reason =
    overridden || before === undefined
      ? `it is at or past ${release.label}`
      : `it is at or past ${release.label}, and wave ${before} has got no further`;
  return ['current', { code: 'level', reason, ...remedyOf(pool, standing) }];
}

/** Why a pool that has a release to go to is left out all the same. */
function excuseOf({ pool, findings, overridden }: Subject): Said | undefined {
  const { status = 'ACTIVE' } = pool.group ?? {};
  const snoozed = overridden ? undefined : snoozeIn(findings);
  if (snoozed) return { code: 'snoozed', reason: snoozeOf(snoozed).replace(/^S/, 'it is s') };
  if (pool.account === UNKNOWN_ACCOUNT) return { code: 'unread', reason: 'its account could not be identified' };
  return ['ACTIVE', 'DEGRADED', 'UPDATING'].includes(status)
    ? undefined
    : { code: 'not-active', reason: `it is ${status}` };
}

export function place(subject: Subject): Placed {
  const { pool, standing, findings } = subject;
  const at = (list: List, said: Said): Placed => ({ list, pool: entryOf(pool, said) });
  const [lead] = pool.images;
  const ended = findings.find(({ check }) => check === amiEndOfLife.id);
  if (ended) return at('held', { code: 'end-of-life', reason: ended.summary, ...partsOfFix(ended) });
  if (standing?.kind === 'held') {
    return at('held', { ...standing.hold, to: standing.release?.releaseVersion, ...remedyOf(pool, standing) });
  }
  if (!standing || !lead) return at(...withoutReleases(subject));
  if (standing.kind === 'reached') return at(...reached(subject, standing));

  const { offer } = standing;
  const to = offer.release.releaseVersion;
  const [excuse, owner] = [excuseOf(subject), ownerOf(subject)];
  if (excuse) return at('held', { ...excuse, to });
  if (owner) return at('leftToOwner', { ...owner, to, ...handOver(subject, offer.fix) });
  return { list: 'steps', step: stepOf(pool, lead, offer, findings) };
}
