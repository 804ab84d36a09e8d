/** Follows the advice on random clusters, against a model that refuses what EKS or Kubernetes would. */
import fc from 'fast-check';
import type { Finding } from '../../../lib/model/finding';
import { Account, releasesOf, SAMPLE_DATE, type Cluster } from '../../sandbox/account';
import { start } from '../harness';

const [AL2, AL2023] = ['AL2_x86_64', 'AL2023_x86_64_STANDARD'];
const minor = (version: string) => Number(version.split('.')[1]);
const published = (amiType, version) => releasesOf(amiType, version).filter(({ date }) => date <= '2026-07-20');
const newest = (amiType, version) => published(amiType, version).at(-1)!.releaseVersion;
const rises = (from, to) => from.localeCompare(to, 'en', { numeric: true }) < 0;

const account = new Account().publishUpTo(SAMPLE_DATE);
const catalogue = (name) => account.addonCatalogue.get(name)!;
const fits = (name, version, kubernetesVersion) =>
  catalogue(name).some((entry) => entry.version === version && entry.compatible.includes(kubernetesVersion));

const plans = fc.record({
  version: fc.integer({ min: 29, max: 36 }),
  supportType: fc.constantFrom('STANDARD' as const, 'EXTENDED' as const),
  groups: fc.array(fc.record({ skew: fc.nat(3), age: fc.nat(12), al2: fc.boolean() }), { maxLength: 3 }),
  addons: fc.record({ 'vpc-cni': fc.nat(), coredns: fc.nat(), 'kube-proxy': fc.nat() }),
});

function build(cluster: Cluster, { groups, addons }) {
  groups.forEach(({ skew, age, al2 }, i) => {
    const version = `1.${Math.max(28, minor(cluster.version) - skew)}`;
    const amiType = al2 && minor(version) <= 32 ? AL2 : AL2023;
    const releases = published(amiType, version);
    const { releaseVersion } = releases[Math.max(0, releases.length - 1 - age)];
    cluster.addNodegroup(`g${i}`, { version, amiType, releaseVersion, nodes: 0 });
  });
  for (const [name, pick] of Object.entries<number>(addons)) {
    // Anything that fits this version or the one before: add-ons are left behind by upgrades.
    const near = [cluster.version, `1.${minor(cluster.version) - 1}`];
    const choices = catalogue(name).filter(({ version }) => near.some((k) => fits(name, version, k)));
    cluster.addAddon(name, choices[pick % choices.length].version);
  }
}

function apply(cluster: Cluster, { fix, resource }: Finding) {
  expect(fix).not.toMatch(/--force|OVERWRITE/);
  const flag = (name) => new RegExp(`--${name} (\\S+)`).exec(fix)?.[1];
  const name = resource.split('/')[1];
  const group = cluster.nodegroups.get(name)!;

  if (fix.includes('aws eks update-cluster-version')) {
    const version = flag('kubernetes-version')!;
    expect(minor(version)).toBe(minor(cluster.version) + 1);
    // A fix that starts with a condition is run only once that holds.
    const ready = [...cluster.nodegroups.values()].every((g) => g.version === cluster.version);
    if (!ready) return expect(fix).toMatch(/^First /);
    for (const { amiType } of cluster.nodegroups.values()) expect(published(amiType, version)).not.toEqual([]);
    cluster.version = version;
  } else if (fix.startsWith('aws eks update-nodegroup-version')) {
    const version = flag('kubernetes-version')!;
    const releaseVersion = flag('release-version') ?? newest(group.amiType, version);
    expect([group.version, cluster.version]).toContain(version);
    // Two findings may ask for the same move.
    expect(rises(releaseVersion, group.releaseVersion)).toBe(false);
    Object.assign(group, { version, releaseVersion });
  } else if (fix.startsWith('aws eks update-addon')) {
    const [addon, version] = [cluster.addons.get(name)!, flag('addon-version')!];
    expect([rises(addon.version, version), fits(name, version, cluster.version)]).toEqual([true, true]);
    const skipped = catalogue(name).filter(
      (entry) => rises(addon.version, entry.version) && rises(entry.version, version),
    );
    if (name === 'vpc-cni') expect(skipped.filter((entry) => fits(name, entry.version, cluster.version))).toEqual([]);
    addon.version = version;
  } else if (fix.startsWith(`Create a node group with ${AL2023}`)) {
    Object.assign(group, {
      amiType: AL2023,
      version: cluster.version,
      releaseVersion: newest(AL2023, cluster.version),
    });
  } else {
    const version = /the control plane's version \((\S+)\)/.exec(fix)![1];
    if (minor(version) > minor(cluster.version)) return expect(fix).toMatch(/^Upgrade the control plane first/);
    expect(version).toBe(cluster.version);
    Object.assign(group, { version, releaseVersion: newest(group.amiType, version) });
  }
}

test('fixes applied by their steps are all accepted, never downgrade, and end in a healthy cluster', async () => {
  const { region, scan } = await start(account);
  // All in one fleet, so that a round costs one scan.
  fc.sample(plans, { seed: 4, numRuns: 25 }).forEach((plan, i) => {
    build(region.addCluster(`c${i}`, { version: `1.${plan.version}`, supportType: plan.supportType }), plan);
  });
  const checks = ['ami-behind', 'ami-end-of-life', 'version-skew', 'version-support', 'addon-behind'];
  const seen = new Set<string>();
  for (let round = 0; round < 15 && region.clusters.size > 0; round++) {
    const { findings, unchecked } = await scan({ checks });
    expect(unchecked).toEqual([]);
    for (const finding of findings.toSorted((a, b) => a.step! - b.step!)) {
      seen.add(`${finding.step} ${finding.check}`);
      apply(region.clusters.get(finding.cluster)!, finding);
    }
    for (const name of region.clusters.keys()) {
      if (!findings.some(({ cluster }) => cluster === name)) region.clusters.delete(name);
    }
  }
  expect([...region.clusters.keys()]).toEqual([]);
  expect([...seen]).toEqual(
    expect.arrayContaining([
      '2 ami-behind',
      '2 ami-end-of-life',
      '3 version-skew',
      '4 addon-behind',
      '5 version-support',
      '6 addon-behind',
    ]),
  );
}, 60_000);
