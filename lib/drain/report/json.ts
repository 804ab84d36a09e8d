import { renderJson } from '../../text/json';
import type { Cause, DrainReport, Hold, PodResult } from '../result';

function causeJson({ cause, summary, fixes }: Cause): object {
  const fix = fixes.map(({ text, command }) => (command ? `${text}\n${command}` : text)).join('\nOr: ');
  return { cause, summary, fix, fixes: fixes.map(({ text, command }) => ({ text, command })) };
}

export function podJson({ namespace, name, node, workload, eviction, verdict, causes }: PodResult): object {
  return { namespace, name, node, workload, eviction, verdict, causes: causes.map(causeJson) };
}

export function holdJson({ causes, ...hold }: Hold): object {
  return { ...hold, causes: causes.map(causeJson) };
}

export function drainJson({ verdict, by, drainers, nodes, holds, pods, notes }: DrainReport, now: Date): string {
  return renderJson({
    schemaVersion: 1,
    generatedAt: now.toISOString(),
    verdict,
    by,
    drainers,
    nodes,
    holds: holds.map(holdJson),
    pods: pods.map(podJson),
    notes,
  });
}
