import { verdictOf, type PodResult, type DrainVerdict } from '../../drain/result';
import { unique } from '../../model/collections';
import type { Severity } from '../../model/severity';
import { exitCodeFor, type FailOn } from '../exit';

const SEVERITY: Partial<Record<DrainVerdict, Severity>> = { blocked: 'critical', 'at-risk': 'warning', slow: 'info' };

/** Every cause counts, so that a risk below `--fail-on` cannot hide what is unknown about the same pod. */
export function drainExitCode(judged: readonly Pick<PodResult, 'causes'>[], failOn: FailOn): number {
  const verdicts = unique(judged.flatMap(({ causes }) => causes.filter(({ excused }) => !excused).map(verdictOf)));
  const findings = verdicts.flatMap((verdict) => SEVERITY[verdict] ?? []).map((severity) => ({ severity }));
  return exitCodeFor({ findings, unchecked: verdicts.includes('unknown') ? [{}] : [] }, failOn);
}
