import { analyse, type DrainOptions } from '../../lib/drain/analyse';
import { indexCluster } from '../../lib/drain/cluster-index';
import { readDumps } from '../../lib/drain/kube/dump';
import { dumpOf, node, type KubeObject } from '../sandbox/kube-objects';

export const NOW = new Date('2026-07-20T12:00:00Z');
export const ago = (minutes: number) => new Date(NOW.getTime() - minutes * 60_000).toISOString();

export const PLAIN = { width: Infinity, colour: false };

export type Objects = (KubeObject | KubeObject[])[];

/** Two nodes in one zone, unless the objects bring their own of those names. */
export function indexOf(objects: Objects, complete = true) {
  const bytes = Buffer.from(dumpOf([node('node-a'), node('node-b'), ...objects.flat()]));
  return indexCluster(readDumps([{ name: 'dump', bytes }], complete));
}

export function judge(objects: Objects, { complete, ...options }: Partial<DrainOptions> & { complete?: boolean } = {}) {
  const report = analyse(indexOf(objects, complete), { now: NOW, ...options });
  const pod = (name: string) => report.pods.find((one) => one.name === name)!;
  const fixes = (name: string) => pod(name).causes.flatMap((cause) => cause.fixes);
  return {
    ...report,
    /** Such as `refused blocked pdb-overlap`. */
    of: (name: string) =>
      [pod(name).eviction, pod(name).verdict, ...pod(name).causes.map(({ cause }) => cause)].join(' '),
    summary: (name: string) =>
      pod(name)
        .causes.map(({ summary }) => summary)
        .join('\n'),
    advice: (name: string) =>
      fixes(name)
        .map(({ text }) => text)
        .join('\n'),
    commands: (name: string) => fixes(name).flatMap(({ command }) => command ?? []),
    noted: report.notes.map(({ note, subject }) => `${note} ${subject}`),
  };
}
