import { renderJson } from '../../text/json';
import type { Cause, DrainReport, PodResult } from '../result';

function causeJson({ cause, summary, fixes }: Cause): object {
  const fix = fixes.map(({ text, command }) => (command ? `${text}\n${command}` : text)).join('\nOr: ');
  return { cause, summary, fix, fixes: fixes.map(({ text, command }) => ({ text, command })) };
}

export function podJson({ namespace, name, node, workload, eviction, verdict, causes }: PodResult): object {
  return { namespace, name, node, workload, eviction, verdict, causes: causes.map(causeJson) };
}

export function drainJson({ verdict, by, nodes, pods, notes }: DrainReport, now: Date): string {
  return renderJson({
    schemaVersion: 1,
    generatedAt: now.toISOString(),
    verdict,
    by,
    nodes,
    pods: pods.map(podJson),
    notes,
  });
}
