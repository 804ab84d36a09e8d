/** How one pool follows its control plane. */
import type { FixAction } from '../../model/fix';
import { lineId, type Recommended } from '../../model/fleet';
import { failure, valueOf, type Read } from '../../model/read';
import { minorsBetween } from '../../model/versions';
import { lineOf } from '../../scan/ami/types';
import { blockedFinding, verdictsOf } from '../../scan/checks/update-blocked';
import { upgradeOf } from '../../scan/checks/version-skew';
import type { Pool } from '../../scan/pools';
import { replaceNodes } from '../../scan/release-moves';
import type { AwsImage } from '../../scan/running-image';
import { sentenceOf, someOf } from '../../text/prose';
import type { UpgradeStep } from './result';
import { wordsFor, type Follower, type Walk } from './walk';

function recommendedFor({ region }: Pool, { line }: AwsImage, kubernetesVersion: string): Read<Recommended> {
  const id = lineId({ amiType: line.amiType, kubernetesVersion });
  return region.releases?.lines.get(id)?.recommended ?? failure('other', 'the releases were not read');
}

function fixFor(pool: Pool, runs: AwsImage, to: string, { release, imageId }: Partial<Recommended>): FixAction {
  const action = 'upgrade-nodes';
  if (!runs.image) return { action, to, image: 'release', release: release?.releaseVersion };
  const { imageParameter } = lineOf({ amiType: runs.line.amiType, kubernetesVersion: to }) ?? runs.line;
  if (runs.base) return { action: 'rebuild-image', base: { id: imageId, imageParameter } };
  if (pool.kind === 'karpenter' || imageId === undefined) return { action, to, image: 'aws', imageParameter };
  return { action: 'set-image', to: imageId, imageParameter };
}

function moveStep(pool: Pool, from: string, to: string, walk: Walk): UpgradeStep {
  const { resource } = pool.location;
  const step = { action: 'nodes', resource, from, to } as const;
  const jump =
    minorsBetween(from, to) > 1 &&
    pool.kind === 'nodegroup' &&
    "It goes straight to the control plane's version, since EKS takes none in between.";
  const runs = valueOf(pool.runs);
  if (runs?.builder !== 'aws') return { ...step, ...wordsFor(pool, upgradeOf(pool, to).fix, walk, jump) };

  const recommended = recommendedFor(pool, runs, to);
  if (!recommended.ok && recommended.kind === 'absent') {
    const advice = `AWS has no ${runs.line.amiType} image for ${to} in this region. Wait for one, or move the workloads to another image type.`;
    return { ...step, action: 'stop', advice };
  }
  if (!recommended.ok) walk.gap(resource, recommended.reason);
  const target = valueOf(recommended) ?? {};
  const { name, endOfLife } = runs.line.family;
  const ended = endOfLife && `${name} has had no patches since ${endOfLife}.`;
  return {
    ...step,
    release: valueOf(recommended)?.release.releaseVersion,
    ...wordsFor(pool, fixFor(pool, runs, to, target), walk, jump, ended),
  };
}

/** An operating system that ends on the way is left once, at the start. What replaces it has no name yet. */
function stranded(pool: Pool, runs: AwsImage, from: string, walk: Walk): Follower {
  const { resource } = pool.location;
  const { family, successor } = runs.line;
  let isReplaced = false;
  return {
    before(version) {
      if (isReplaced) return [];
      isReplaced = true;
      const fix = { action: 'replace-os', to: successor, ownImage: runs.base !== undefined } as const;
      const why = `${family.name} has no image after ${family.lastMinor ?? ''}.`;
      return [{ action: 'nodes', resource, from, to: version, ...wordsFor(pool, fix, walk, why) }];
    },
    after: (to) => [
      {
        action: 'nodes',
        resource,
        to,
        advice: `Move what replaced it to ${to}. Once that exists, \`patchwatch plan --to ${walk.goal}\` gives the command.`,
      },
    ],
  };
}

function healthSteps({ location: { resource }, group: { status = 'ACTIVE', issues = [] } }: Pool): UpgradeStep[] {
  if (status === 'ACTIVE' && issues.length === 0) return [];
  const codes = issues.length > 0 ? ` (${someOf(issues.map(({ code }) => code))})` : '';
  return [
    {
      action: 'check',
      resource,
      advice: `It is ${status}${codes}. Go on only when it is ACTIVE and has no health issue.`,
    },
  ];
}

/** A control plane cannot simply go back, so what would keep the group from following must be cleared first. */
function blockerSteps(pool: Pool, walk: Walk): UpgradeStep[] {
  if (pool.kind !== 'nodegroup') return [];
  const { resource } = pool.location;
  const verdicts = verdictsOf(pool).map(([, verdict]) => verdict);
  const finding = blockedFinding(verdicts, pool);
  if (finding)
    return [{ action: 'unblock', resource, ...wordsFor(pool, finding.fix, walk, sentenceOf(finding.summary)) }];
  const advice =
    'Whether its new nodes can launch could not be checked in full. See to its launch template, free addresses and vCPU quota.';
  return verdicts.some(({ unread, unknown }) => unread === true || unknown !== undefined)
    ? [{ action: 'check', resource, advice }]
    : [];
}

/** `parts` are the images of one pool. The one on the oldest minor stands for it. */
export function followPool(parts: readonly [Pool, ...Pool[]], walk: Walk): Follower {
  const oldest = parts.reduce((a, b) =>
    minorsBetween(b.kubernetesVersion ?? walk.goal, a.kubernetesVersion ?? walk.goal) > 0 ? b : a,
  );
  // A managed group is moved by what it declares.
  const pool = oldest.kind === 'nodegroup' ? parts[0] : oldest;
  const { resource } = pool.location;
  let running = pool.kubernetesVersion;
  const runs = valueOf(pool.runs);
  const unread = parts.map((part) => part.runs).find((read) => !read.ok);
  if (unread) walk.gap(resource, unread.reason);
  else if (running === undefined) walk.gap(resource, 'the image does not name its Kubernetes version');
  if (runs?.builder === 'aws' && minorsBetween(runs.line.family.lastMinor ?? walk.goal, walk.goal) > 0) {
    return stranded(pool, runs, runs.line.kubernetesVersion, walk);
  }

  function after(version: string): UpgradeStep[] {
    const from = running;
    if (from !== undefined && minorsBetween(from, version) <= 0) return [];
    running = version;
    if (from !== undefined && runs) return [moveStep(pool, from, version, walk)];
    return [
      {
        action: 'nodes',
        resource,
        from,
        to: version,
        advice: `Its image is not known. See that all its nodes run ${version}.`,
      },
    ];
  }

  let isFirst = true;
  function before(version: string, next?: string): UpgradeStep[] {
    if (!isFirst) return [];
    isFirst = false;
    const steps = after(version);
    const isLeftOver = steps.length === 0 && minorsBetween(oldest.kubernetesVersion ?? version, version) > 0;
    if (isLeftOver) {
      const fix = replaceNodes(oldest);
      steps.push({
        action: 'nodes',
        resource,
        from: oldest.kubernetesVersion,
        to: version,
        ...wordsFor(pool, fix, walk),
      });
    }
    return steps.length > 0 || next !== undefined ? [...healthSteps(pool), ...blockerSteps(pool, walk), ...steps] : [];
  }
  return { before, after };
}
