import { policyFor } from '../config/match';
import type { Fix } from '../model/fix';
import { lineId } from '../model/fleet';
import { valueOf } from '../model/read';
import { nextMinor } from '../model/versions';
import { compareReleases } from '../scan/ami/families';
import { lineOf } from '../scan/ami/types';
import { addonUpdateOf, defaultVersion } from '../scan/checks/addon-behind';
import { amiAge } from '../scan/checks/ami-age';
import { amiAhead } from '../scan/checks/ami-ahead';
import { amiBehind } from '../scan/checks/ami-behind';
import { amiEndOfLife } from '../scan/checks/ami-end-of-life';
import type { CheckContext } from '../scan/checks/check';
import { describeBase, describeUbuntu } from '../scan/fixes/images';
import { wordFix } from '../scan/fixes/wording';
import {
  addonFactsOf,
  fleetOf,
  withoutGuess,
  followedMinor,
  matchable,
  newestBuild,
  regionFactsOf,
  runsOf,
  type Facts,
} from './facts';
import { literalId, placeOf, type Use } from './found';
import type { PinFinding, Place } from './result';
import { supportOf } from './support';
import { imageTarget, whyUnlisted } from './targets';
import { whyInvalid } from './validity';
import { compareBuilds, isBuild, minorOf, PLATFORMS, spelledLike, type Platform } from './versions';

/** A finding, or the reason why a check could reach none. */
export type PinOutcome = Omit<PinFinding, keyof Place> | { readonly check?: string; readonly reason: string };

/** Says how to make a change. `--write` is offered only for a literal that it would edit. */
function edit({ literal }: Use, change: string, flags = '--write'): string {
  const isEdited = literal.start !== undefined && literal.unproved === undefined;
  return `${change}${isEdited ? ` with \`patchwatch pins ${flags}\`` : ''}.`;
}

function judgeSupport(use: Use, platform: Platform, minor: string, facts: Facts): PinOutcome[] {
  const check = 'version-support';
  if (use.follows && literalId(use.follows) === literalId(use.literal)) return [];
  const result = supportOf(use, platform, minor, policyFor(facts.config, matchable(use, check, facts)), facts);
  if (!result.ok) return [{ check, reason: result.reason }];
  if (!result.value) return [];
  const recommended = nextMinor(minor);
  const fix = edit(use, `Move to ${recommended}, one minor at a time`, '--write --minor');
  return [{ check, ...result.value, fix, current: use.literal.text, recommended }];
}

function judgePatch(use: Use, platform: Platform, minor: string, facts: Facts): PinOutcome[] {
  const [check, current] = ['patch-behind', use.literal.text];
  if (!isBuild(current)) return [];
  const newest = newestBuild(use, minor, facts);
  // A firewall that was set up before RKE2 was read keeps its feed out, and a note says so.
  if (!newest.ok)
    return use.kind === 'rke2-version' && !facts.feeds.channels.get(use.kind)?.ok
      ? []
      : [{ check, reason: newest.reason }];
  if (compareBuilds(current, newest.value) >= 0) return [];
  const recommended = spelledLike(current, newest.value);
  const links = [{ label: 'release notes', url: platform.notesUrl(recommended) }];
  const summary = `${platform.name} ${minor} has a newer patch, ${recommended}`;
  return [{ check, severity: 'info', summary, fix: edit(use, 'Pin it'), current, recommended, links }];
}

const IMAGE_CHECKS = [amiBehind, amiAhead, amiEndOfLife, amiAge];

/** The scan's fixes are commands for a live node group. */
function imageFix(use: Use, fix: Fix, recommended: string | undefined): string {
  switch (fix.action) {
    case 'update-release':
    case 'set-image':
      return edit(use, `Pin ${recommended ?? 'the recommended release'}`);
    case 'rebuild-image':
      return `Build a new image${fix.base ? ` on ${describeBase(fix.base)}` : ''}, and pin its id.`;
    case 'set-ubuntu-image':
      return `Pin ${describeUbuntu(fix)}.`;
    case 'replace-os':
      return 'Add nodes with Amazon Linux 2023 or Bottlerocket, move the workloads and their data, then remove these.';
    case 'leave-unsupported-version':
      return 'Move the nodes to a supported version, one minor at a time.';
    default:
      return wordFix(fix, 'iac').fix;
  }
}

/** Karpenter looks an alias up for its cluster's version, which has only the releases made since that version came out. */
function judgeAlias(use: Use, facts: Facts): PinOutcome[] {
  const [runs, minor] = [valueOf(runsOf(use, facts)), followedMinor(use)];
  const line = runs && lineOf(runs);
  const known = line && valueOf(regionFactsOf(use, facts))?.releases.lines.get(lineId(line));
  const [release, history = []] = [line?.family.parse(runs?.releaseVersion ?? ''), known && valueOf(known.history)];
  const newest = known && valueOf(known.recommended)?.release;
  if (!use.alias || !use.follows || !minor || !release || !newest || compareReleases(release, newest) > 0) return [];
  const labels = history.map((built) => built.release.label);
  if (!labels.includes(newest.label) || labels.includes(release.label)) return [];
  const summary = `EKS ${minor} (${placeOf(use.follows.at)}) has no such release, so Karpenter finds no image there`;
  const recommended = valueOf(imageTarget(use, facts))?.to;
  const fix = edit(use, `Pin ${recommended ?? 'the recommended release'}`);
  return [{ check: 'pin-unpublished', severity: 'critical', summary, fix, current: use.literal.text, recommended }];
}

function judgeImage(use: Use, facts: Facts): PinOutcome[] {
  const runs = runsOf(use, facts);
  if (!runs.ok) return [{ reason: `the release of ${use.address} cannot be judged: ${runs.reason}` }];
  const context: CheckContext = {
    now: facts.now,
    checks: IMAGE_CHECKS.map(({ id }) => id),
    policyFor: ({ check }) => policyFor(facts.config, matchable(use, check, facts)),
  };
  const { fleet } = fleetOf(use, runs.value, facts);
  // A pattern of names takes each new release, for as long as there are any.
  const floats = runs.value.releaseVersion === undefined;
  const results = (floats ? [amiEndOfLife] : IMAGE_CHECKS).map((check) => check.run(fleet, context));
  const findings = results
    .flatMap((result) => result.findings)
    .map((finding): PinOutcome => {
      const { check, severity, summary, daysBehind, releasesBehind, estimated, notes, links = [] } = finding;
      const target = check === amiBehind.id ? imageTarget(use, facts) : undefined;
      const recommended = target?.ok ? target.value?.to : undefined;
      const fix = imageFix(use, finding.fix, recommended);
      return {
        check,
        severity,
        summary,
        fix,
        current: use.literal.text,
        recommended,
        daysBehind,
        releasesBehind,
        estimated,
        notes,
        links,
      };
    });
  if (floats || findings.some(({ check }) => check === amiEndOfLife.id)) return findings;
  const known = regionFactsOf(use, facts);
  if (!known.ok) return [{ check: amiBehind.id, reason: `AMI releases come from AWS, and ${known.reason}` }];
  const [gap] = results.flatMap((result) => result.unchecked);
  return [...judgeAlias(use, facts), ...findings, ...(gap ? [{ check: gap.check, reason: gap.reason }] : [])];
}

function judgeAddon(use: Use, facts: Facts): PinOutcome[] {
  const [check, minor, known] = ['addon-behind', followedMinor(use), addonFactsOf(use, facts)];
  if (!known.ok) return [{ check, reason: known.reason }];
  if (!minor) return [{ check, reason: `the version of the cluster of ${use.address} cannot be resolved` }];
  const result = addonUpdateOf(use.addon ?? '', known.value.running, known.value.versions, minor);
  if (!result.ok) return [{ check, reason: result.reason }];
  if (!result.value) {
    const [summary, usual = ''] = [whyUnlisted(use, facts, minor), defaultVersion(known.value.versions, minor)];
    const fix = `Pin a version that \`aws eks describe-addon-versions\` lists. The default is ${usual}.`;
    return summary ? [{ check: 'pin-unpublished', severity: 'critical', summary, fix, current: use.literal.text }] : [];
  }
  const { severity, summary, recommended, next } = result.value;
  const fix = next === recommended ? edit(use, 'Pin it') : `It moves one minor at a time: pin ${next} first.`;
  return [{ check, severity, summary, fix, current: use.literal.text, recommended }];
}

export function judge(use: Use, facts: Facts): PinOutcome[] {
  const current = use.literal.text;
  if (use.ineffective) return [{ check: 'pin-ineffective', severity: 'warning', ...use.ineffective, current }];
  const invalid = whyInvalid(use);
  if (invalid) return [{ check: 'pin-invalid', severity: 'critical', ...invalid, current }];
  const platform = PLATFORMS[use.kind];
  if (!platform) return use.kind === 'eks-addon' ? judgeAddon(use, facts) : judgeImage(withoutGuess(use), facts);
  const minor = minorOf(current) ?? '';
  return [...judgeSupport(use, platform, minor, facts), ...judgePatch(use, platform, minor, facts)];
}
