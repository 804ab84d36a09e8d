/** How one add-on follows its control plane, by the versions that EKS lists as compatible. */
import type { AddonVersion } from '../../model/fleet';
import { addonMinor, addonNumbers, compareAddonVersions, minorsBetween } from '../../model/versions';
import { compatibleWith, defaultVersion, nextStop } from '../../scan/checks/addon-behind';
import type { AddonSubject } from '../../scan/clusters';
import type { UpgradeStep } from './result';
import { wordsFor, type Follower, type Walk } from './walk';

const KUBE_PROXY = 'kube-proxy';

/** Whatever EKS lists, kube-proxy may not be newer than the API server. */
function usable(name: string, versions: readonly AddonVersion[], kubernetesVersion: string): string[] {
  return compatibleWith(versions, kubernetesVersion)
    .filter(
      (version) =>
        addonNumbers(version) && (name !== KUBE_PROXY || minorsBetween(addonMinor(version), kubernetesVersion) >= 0),
    )
    .sort(compareAddonVersions);
}

export interface AddonFollower extends Follower {
  /** What cannot wait for the nodes, because the version that it had to keep does not fit the new control plane. */
  readonly atOnce: Follower['after'];
}

function unknown(resource: string): AddonFollower {
  const advice = (next: string): string => `Its versions could not be read. See that it runs one that fits ${next}.`;
  return {
    before: (_, next) => (next === undefined ? [] : [{ action: 'check', resource, advice: advice(next) }]),
    atOnce: () => [],
    after: () => [],
  };
}

export function followAddon(subject: AddonSubject, walk: Walk): AddonFollower {
  const { name, addon, location, owner } = subject;
  const { resource } = location;
  const read = owner.region.addonVersions?.get(name);
  if (!read?.ok || addon.version === undefined || !addonNumbers(addon.version)) {
    walk.gap(resource, read?.ok === false ? read.reason : 'EKS gives no version of it that can be compared');
    return unknown(resource);
  }
  const versions = read.value;
  let running = addon.version;
  const fits = (version: string): boolean => compatibleWith(versions, version).includes(running);
  const newer = (version: string): string[] =>
    usable(name, versions, version).filter((one) => compareAddonVersions(one, running) > 0);

  /** Never goes back. */
  function moveTo(target: string | undefined, version: string, why?: string): UpgradeStep[] {
    const steps: UpgradeStep[] = [];
    while (target !== undefined && compareAddonVersions(running, target) < 0) {
      const to = nextStop(name, running, target, usable(name, versions, version));
      const schema = addon.configured && 'Check its configuration values against the new schema first.';
      const fix = { action: 'update-addon', to, roleArn: addon.roleArn } as const;
      steps.push({
        action: 'addon',
        resource,
        from: running,
        to,
        ...wordsFor(subject, fix, walk, steps.length === 0 && why, schema),
      });
      running = to;
    }
    return steps;
  }

  /** A default if one will do, and otherwise the nearest. */
  const pick = (options: readonly string[], ...minors: string[]): string | undefined =>
    minors.map((minor) => defaultVersion(versions, minor)).find((one) => one !== undefined && options.includes(one)) ??
    options[0];

  function after(version: string): UpgradeStep[] {
    const options = newer(version);
    const standard = options.find((one) => one === defaultVersion(versions, version));
    return moveTo(standard ?? (fits(version) ? undefined : options[0]), version);
  }

  function before(version: string, next?: string): UpgradeStep[] {
    if (next === undefined) {
      if (fits(version) || newer(version).length > 0) return after(version);
      return [
        {
          action: 'stop',
          resource,
          from: running,
          advice: `EKS lists neither ${running} nor a later version as compatible with ${version}.`,
        },
      ];
    }
    // kube-proxy catches up with the nodes, so that it trails by one minor at most.
    const steps = name === KUBE_PROXY && addonMinor(running) !== version ? after(version) : [];
    if (fits(next)) return steps;
    if (newer(next).length === 0) {
      const advice = `EKS lists neither ${running} nor a later version as compatible with ${next}. Wait for one, or remove the add-on.`;
      return [...steps, { action: 'stop', resource, from: running, advice }];
    }
    const bridges = newer(version).filter((one) => newer(next).includes(one));
    return [...steps, ...moveTo(pick(bridges, next, version), version, `${running} is not compatible with ${next}.`)];
  }

  const atOnce = (version: string): UpgradeStep[] =>
    fits(version)
      ? []
      : moveTo(
          pick(newer(version), version),
          version,
          'No version fits both minors, so do this straight after the control plane.',
        );
  return { before, atOnce, after };
}
