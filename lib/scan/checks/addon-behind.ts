import type { AddonVersion } from '../../model/fleet';
import { failure, ok, type Read } from '../../model/read';
import type { Severity } from '../../model/severity';
import { addonMinor, addonNumbers, compareAddonVersions, nextMinor } from '../../model/versions';
import { addonsOf, type AddonSubject } from '../clusters';
import { STEP } from '../fixes/steps';
import { judgeEach, type Check, type CheckContext, type Judgement } from './check';
import { upgradeDue } from './version-support';

/** AWS documents that these must not skip a minor of their own. */
const ONE_MINOR_AT_A_TIME = ['vpc-cni'];

interface AddonUpdate {
  readonly severity: Severity;
  readonly summary: string;
  /** The default version. */
  readonly recommended: string;
  /** The version to install now: the default, or a stop on the way to it. */
  readonly next: string;
}

export function defaultVersion(versions: readonly AddonVersion[], kubernetesVersion: string): string | undefined {
  return versions.find(({ defaultFor }) => defaultFor.includes(kubernetesVersion))?.version;
}

export function compatibleWith(versions: readonly AddonVersion[], kubernetesVersion: string): string[] {
  return versions.filter(({ compatible }) => compatible.includes(kubernetesVersion)).map(({ version }) => version);
}

/** The version to install now: the target, or for an add-on that must not skip, the newest of the next minor on the way. */
export function nextStop(name: string, running: string, target: string, compatible: readonly string[]): string {
  if (!ONE_MINOR_AT_A_TIME.includes(name)) return target;
  const way = compatible
    .filter((version) => compareAddonVersions(running, version) < 0 && compareAddonVersions(version, target) <= 0)
    .filter((version) => addonMinor(version) !== addonMinor(running))
    .sort(compareAddonVersions);
  return way.findLast((version) => addonMinor(version) === addonMinor(way[0] ?? '')) ?? target;
}

/** An add-on's version against all that EKS lists for it; nothing when it is at or above the default. */
export function addonUpdateOf(
  name: string,
  running: string,
  versions: readonly AddonVersion[],
  kubernetesVersion: string,
): Read<AddonUpdate | undefined> {
  const compatible = compatibleWith(versions, kubernetesVersion);
  const fits = compatible.includes(running);
  const recommended = defaultVersion(versions, kubernetesVersion);
  if (recommended === undefined) {
    return fits ? ok(undefined) : failure('absent', `EKS names no default ${name} for Kubernetes ${kubernetesVersion}`);
  }
  if (running === recommended) return ok(undefined);
  if (!addonNumbers(running) || !addonNumbers(recommended)) {
    return failure('other', `${running} cannot be compared with ${recommended}`);
  }
  if (compareAddonVersions(running, recommended) >= 0) return ok(undefined);
  const unlisted = fits ? '' : ", and not listed as compatible with the cluster's version";
  return ok({
    severity: fits ? 'info' : 'warning',
    summary: `${name} ${running} is below the default, ${recommended}${unlisted}`,
    recommended,
    next: nextStop(name, running, recommended, compatible),
  });
}

function judge(subject: AddonSubject, context: CheckContext): Judgement {
  const { name, addon, owner } = subject;
  const [current, kubernetesVersion] = [addon.version, owner.details.kubernetesVersion];
  const versions = owner.region.addonVersions?.get(name);
  if (!current || !kubernetesVersion || !versions) return { unchecked: 'EKS does not say which version runs' };
  if (!versions.ok) return { unchecked: versions.reason };
  const update = addonUpdateOf(name, current, versions.value, kubernetesVersion);
  if (!update.ok) return { unchecked: update.reason };
  if (!update.value) return {};

  const { severity, summary, recommended, next } = update.value;
  const upcoming = nextMinor(kubernetesVersion);
  const survives = compatibleWith(versions.value, upcoming);
  const blocks = upgradeDue(owner, context) && !(survives.includes(current) && survives.includes(next));
  const notes = [
    next !== recommended && `${name} moves one minor at a time, so the fix goes to ${next}. Then scan again.`,
    blocks && `Update it before the control plane moves to ${upcoming}.`,
    addon.configured && 'Check its configuration values against the new schema: aws eks describe-addon-configuration.',
  ].filter((note) => typeof note === 'string');
  return {
    finding: {
      severity,
      summary,
      fix: { action: 'update-addon', to: next, roleArn: addon.roleArn },
      current,
      recommended,
      cause: [addonBehind.id, name, current, recommended, severity].join('/'),
      step: blocks || severity === 'warning' ? STEP.prepare : STEP.follow,
      notes: notes.length > 0 ? notes : undefined,
    },
  };
}

export const addonBehind: Check = {
  id: 'addon-behind',
  kind: 'addon',
  needs: ['addons', 'addon-versions'],
  summaryNamesVersions: true,
  docs: {
    finds: "An add-on below the default version for the cluster's Kubernetes version",
    severity: '`info`; `warning` when the running version is not listed as compatible',
    details: `EKS names a default version of each add-on for each Kubernetes version. The default is often not the newest, and
running a newer one is fine. Clusters that run the same old version are shown as one item. Add-ons that you installed
without EKS, for example with Helm, are not seen.

The fix uses \`--resolve-conflicts PRESERVE\`, which keeps the changes that you made in the cluster, and it keeps the
add-on's IAM role. For \`vpc-cni\` it moves one minor at a time, as AWS requires.`,
  },
  run: (fleet, context) => judgeEach(addonBehind, addonsOf(fleet), context, (addon) => judge(addon, context)),
};
