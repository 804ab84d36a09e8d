import { valueOf } from '../../model/read';
import { compareWithRecommended, endOfLifeOf, recommendedFor } from '../image-status';
import type { Check } from './check';
import { judgePools, type PoolJudge } from './judge-pools';

const judge: PoolJudge = (pool, _policy, { now }) => {
  if (!pool.runs.ok) return { unchecked: pool.runs.reason };
  const image = pool.runs.value;
  if (image.builder !== 'aws') return {};
  const comparison = compareWithRecommended(image, now);
  if (!comparison.ok) {
    // SSM drops the parameters of lines that have ended, which leaves nothing to be ahead of.
    const ended = comparison.kind === 'absent' && valueOf(endOfLifeOf(image, pool.region.calendar, now));
    return ended ? {} : { unchecked: comparison.reason };
  }
  if (comparison.value.position !== 'ahead' || !image.release.ok) return {};
  return {
    finding: {
      severity: 'info',
      summary: 'ahead of the recommended release: SSM lags, or this release was possibly withdrawn',
      fix: { action: 'read-release-notes' },
      current: pool.current,
      recommended: recommendedFor(pool, comparison.value),
      links: [{ label: 'release notes', url: image.line.family.notesUrl(image.release.value) }],
    },
  };
};

export const amiAhead: Check = {
  id: 'ami-ahead',
  kind: 'ami',
  needs: ['nodegroups', 'instances', 'releases'],
  docs: {
    finds: 'A release newer than the recommended one',
    severity: '`info`',
    details: `This happens when EKS has a release before SSM recommends it, and when AWS withdraws a release and recommends the
one before it again. The finding links to the notes of the running release, and never advises a downgrade.`,
  },
  run: (fleet, context) => judgePools(amiAhead, fleet, context, judge),
};
