/** What a person can do about a pool that the waves hold back, wholly or in part. */
import type { WavePool } from '../../model/waves';
import { lineOf } from '../../scan/ami/types';
import { emergencyCommand } from '../../scan/fixes/commands';
import { emergencyRelease } from '../../scan/waves/emergency';
import type { Hold } from '../../scan/waves/proof';
import type { Standing } from '../../scan/waves/standing';
import { sentenceList } from '../../text/prose';
import type { PlanPool } from '../plan-file';

const REMEDIES: Partial<Record<Hold['code'], string>> = {
  'no-counterpart': 'Run such a pool in that wave, or put one of these in it.',
  'earlier-wave-unread': "Make that readable, or narrow that wave's match so that it leaves that place out.",
  'earlier-wave-unhealthy': 'Mend that group, or take it out of the wave.',
  'health-unknown': 'Move that pool to the release of a managed group in its wave, or take it out of the wave.',
};

/** For a pool that stays where it is. */
export function remedyOf(pool: WavePool, standing: Standing): Pick<PlanPool, 'advice' | 'command'> {
  const { urgent } = pool;
  const label = urgent.length > 0 ? emergencyRelease(pool, standing, urgent) : undefined;
  const advice = [
    standing.kind === 'held' && REMEDIES[standing.hold.code],
    label && `It has ${sentenceList(urgent)}, which may not wait. For a round with the fix, run:`,
  ];
  return { advice: advice.filter(Boolean).join(' ') || undefined, command: label && emergencyCommand(label) };
}

/** What a pool's move leaves undone or puts at risk, said once for its whole wave. */
export function warningsOf(pool: WavePool, standing: Standing): string[] {
  const [lead] = pool.images;
  if (standing.kind !== 'move' || !lead) return [];
  const { release, mends } = standing.offer;
  const unfixed = pool.urgent.filter((id) => !mends.includes(id));
  const label = unfixed.length > 0 ? emergencyRelease(pool, standing, pool.urgent) : undefined;
  const { family } = lineOf(lead) ?? {};
  return [
    label &&
      label !== release.label &&
      `Release ${release.label} is not known to fix ${sentenceList(unfixed)}, which may not wait. For a round with the fix, run \`${emergencyCommand(label)}\`.`,
    family?.updatesInPlace &&
      release.label !== lead.recommended?.label &&
      `${family.name} nodes that update themselves may be past ${release.label} already, and would be put back on it.`,
  ].filter((text) => typeof text === 'string');
}
