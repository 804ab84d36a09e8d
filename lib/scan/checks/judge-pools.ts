/** What every check of a pool's image says alike: which nodes it means, and what their image was built from. */
import type { Fleet } from '../../model/fleet';
import { valueOf } from '../../model/read';
import type { Policy } from '../../model/scan';
import { plural } from '../../text/prose';
import { poolsOf, type Pool } from '../pools';
import { replaceNodes } from '../release-moves';
import { judgeEach, type Check, type CheckContext, type CheckResult, type Judgement } from './check';

export type PoolJudge = (pool: Pool, policy: Policy, context: CheckContext) => Judgement;

function shareNote({ kind, instances, onImage, launches }: Pool, name: string): string | false {
  const running = onImage.filter(({ stopped }) => !stopped).length;
  const all = instances.filter(({ stopped }) => !stopped).length;
  if (running === 0 || (running === all && kind !== 'nodegroup')) return false;
  const declares = launches?.current ? `, though the group declares ${launches.current}` : '';
  const share = all === 1 ? 'Its 1 node' : `${running} of its ${all} nodes`;
  return `${share} ${running === 1 ? 'runs' : 'run'} ${name}${declares}.`;
}

function imageNotes(pool: Pool): string[] {
  const { image, base } = valueOf(pool.runs) ?? {};
  if (!image) return [];
  const name = image.name || image.id;
  const warm = pool.onImage.filter(({ stopped }) => stopped).length;
  return [
    shareNote(pool, name),
    warm > 0 && `Its warm pool holds ${plural(warm, 'stopped instance')} on ${name}, for the next scale-out to start.`,
    base && `${name} was built from ${base.name} (${base.id}). If your build updates packages, some may be newer.`,
    image.withdrawn && `${name} is deregistered, private or not allowed, so no new node can start from it.`,
  ].filter((note) => typeof note === 'string');
}

export function judgePools(check: Check, fleet: Fleet, context: CheckContext, judge: PoolJudge): CheckResult {
  return judgeEach(check, poolsOf(fleet), context, (pool, policy) => {
    const judgement = { ...judge(pool, policy, context), partial: pool.partial };
    const { finding } = judgement;
    if (!finding) return judgement;
    const notes = [...(finding.notes ?? []), ...imageNotes(pool)];
    // Whatever mends the pool's new nodes replaces the left-over ones too. If those are fine, only these must go.
    // A flaw's fix has allowed for that itself, since new nodes without a finding may still have the flaw.
    const isLeftOver = pool.launches && check.kind !== 'flaw' && finding.fix.action !== 'read-release-notes';
    const fix = isLeftOver ? (judge(pool.launches, policy, context).finding?.fix ?? replaceNodes(pool)) : finding.fix;
    return { ...judgement, finding: { ...finding, fix, base: pool.base, notes: notes.length > 0 ? notes : undefined } };
  });
}
