/** One answer for a whole pool, from those for its images. */
import type { Config } from '../../config/config';
import { WORST_FIRST } from '../../cve/report/phrases';
import { unique } from '../../model/collections';
import type { FixAction } from '../../model/fix';
import { valueOf } from '../../model/read';
import { plural, sentenceList } from '../../text/prose';
import { wordFix } from '../fixes/wording';
import type { Exposure } from '../flaws/exposure';
import type { Pool } from '../pools';
import type { PoolAnswer } from './result';

type Parts = readonly [Pool, ...Pool[]];

function running({ instances }: Pick<Pool, 'instances'>): number {
  return instances.filter(({ stopped }) => !stopped).length;
}

/** What a managed group declares stands for every node that no other part accounts for. */
function nodesOn(part: Pool, parts: Parts): number | undefined {
  if (part.onImage.length > 0) return running({ instances: part.onImage });
  if (part.instances.length === 0) return part.group.nodes;
  return running(part) - running({ instances: parts.flatMap(({ onImage }) => onImage) });
}

function sum(counts: readonly (number | undefined)[]): number | undefined {
  return counts.reduce((total, count) => (total === undefined || count === undefined ? undefined : total + count), 0);
}

function releaseOf({ runs }: Pool): string {
  const image = valueOf(runs);
  return (image?.builder === 'aws' ? valueOf(image.release)?.label : undefined) ?? '';
}

/** A change to what the pool launches replaces all its nodes. Failing that, each image's left-over nodes must go. */
function fixFor(fixes: readonly FixAction[]): FixAction | undefined {
  const replacements = fixes.filter((fix) => fix.action === 'replace-nodes');
  const [first] = replacements;
  if (!first || replacements.length < fixes.length) return fixes.find(({ action }) => action !== 'replace-nodes');
  const instances = unique(replacements.flatMap((fix) => fix.instances));
  return { ...first, instances, warm: replacements.every(({ warm }) => warm) };
}

/** What the count of nodes, and the one image that stands for them, leave out. */
function nodeNotes(parts: readonly Pool[], shown: Pool, all: Parts): string[] {
  const others = unique(parts.flatMap(({ current }) => (current === shown.current ? [] : (current ?? []))));
  const warm = parts.flatMap(({ onImage }) => onImage).filter(({ stopped }) => stopped).length;
  const isOnlyDeclared = shown.instances.length > 0 && nodesOn(shown, all) === 0 && shown.onImage.length === 0;
  return [
    isOnlyDeclared && 'No node runs the release that the group declares, but its new nodes will.',
    others.length > 0 && `Its nodes on ${sentenceList(others)} are exposed too.`,
    warm > 0 && `This includes ${plural(warm, 'stopped instance')} in its warm pool, for the next scale-out to start.`,
  ].filter((note) => typeof note === 'string');
}

function earned(exposure: Exposure, { partial }: Pool): Exposure {
  if (!partial || exposure.status !== 'fixed') return exposure;
  const reason = 'the release that it declares has the fix, but its instances or their images could not be read';
  return { ...exposure, status: 'unknown', reason };
}

export function answerFor(parts: Parts, exposureOf: (part: Pool) => Exposure, style: Config['fixStyle']): PoolAnswer {
  const judged = parts.map((part) => ({ part, exposure: earned(exposureOf(part), part) }));
  const { part, exposure } = judged.reduce((worst, next) => {
    const order =
      WORST_FIRST.indexOf(next.exposure.status) - WORST_FIRST.indexOf(worst.exposure.status) ||
      releaseOf(next.part).localeCompare(releaseOf(worst.part), 'en', { numeric: true });
    return order < 0 ? next : worst;
  });
  const { status, version, fixedVersion, advisory, severity, fixedIn, waiting } = exposure;
  const alike = judged.filter((one) => one.exposure.status === status);
  const fix = exposure.fix && fixFor([exposure.fix, ...alike.flatMap((one) => one.exposure.fix ?? [])]);
  const image = valueOf(part.runs);
  const line = image?.builder === 'aws' ? image.line : undefined;
  const notes = unique([
    ...(exposure.notes ?? []),
    ...(status === 'exposed'
      ? nodeNotes(
          alike.map((one) => one.part),
          part,
          parts,
        )
      : []),
  ]);
  return {
    ...part.location,
    ...{ status, reason: exposure.reason ?? waiting?.replace(/^./, (first) => first.toLowerCase()).replace(/\.$/, '') },
    ...{ package: exposure.package, version, fixedVersion, advisory, severity, fixedIn },
    ...(fix && wordFix({ ...fix, target: { ...part.location, ...part.launch } }, style)),
    notes: notes.length > 0 ? notes : undefined,
    ...{ amiType: line?.amiType ?? part.group.amiType, kubernetesVersion: part.kubernetesVersion },
    ...{ current: part.current, base: part.base },
    nodes: sum(alike.map((one) => nodesOn(one.part, parts))),
    totalNodes: sum(parts.map((one) => nodesOn(one, parts))),
    tags: part.tags,
  };
}
