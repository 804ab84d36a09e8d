import { renderTable } from '../../../lib/scan/report/table';
import { only } from '../harness';

const { start } = only('addon-behind', 'addon-health');

async function scanAddon(name, version, fields = {}, kubernetesVersion = '1.35') {
  const { region, scan } = await start();
  region.addCluster('prod', { version: kubernetesVersion }).addAddon(name, version, fields);
  return scan();
}

describe('addon-behind', () => {
  test('A9: v1.9 is below v1.63, and a warning when it is no longer compatible', async () => {
    expect((await scanAddon('aws-ebs-csi-driver', 'v1.9.0-eksbuild.1')).findings).toMatchObject([
      { resource: 'addon/aws-ebs-csi-driver', severity: 'warning', recommended: 'v1.63.0-eksbuild.1' },
    ]);
  });

  test('A9: eksbuild.9 is below eksbuild.11', async () => {
    const { findings, inventory } = await scanAddon('coredns', 'v1.13.2-eksbuild.9');
    const versions = { current: 'v1.13.2-eksbuild.9', recommended: 'v1.13.2-eksbuild.11' };
    expect(findings).toMatchObject([{ severity: 'info', ...versions }]);
    expect(inventory[1]).toMatchObject({ kind: 'addon', ...versions });
  });

  test.each([
    ['the default, though a newer one exists', 'vpc-cni', 'v1.21.1-eksbuild.3', '1.35'],
    ['above the default', 'vpc-cni', 'v1.22.1-eksbuild.1', '1.35'],
    ['above the default and unlisted', 'vpc-cni', 'v1.23.0-eksbuild.1', '1.35'],
    ["the default for the cluster's own version", 'coredns', 'v1.11.4-eksbuild.2', '1.32'],
  ])('A9: %s is not stale', async (_, name, version, kubernetesVersion) => {
    const { findings, judged } = await scanAddon(name, version, {}, kubernetesVersion);
    expect([findings, judged.length]).toEqual([[], 2]);
  });

  test('the fix keeps changes made in the cluster and the IAM role, and shows no configuration value', async () => {
    const serviceAccountRoleArn = 'arn:aws:iam::111122223333:role/dns';
    const configurationValues = '{"token":"s3cret"}';
    const result = await scanAddon('coredns', 'v1.12.4-eksbuild.1', { serviceAccountRoleArn, configurationValues });
    expect(result.findings[0].fix).toBe(
      'aws eks update-addon --region eu-west-1 --cluster-name prod --addon-name coredns --addon-version v1.13.2-eksbuild.11 ' +
        `--service-account-role-arn ${serviceAccountRoleArn} --resolve-conflicts PRESERVE`,
    );
    expect(JSON.stringify(result)).not.toContain('s3cret');
  });

  test('vpc-cni moves one minor at a time', async () => {
    expect((await scanAddon('vpc-cni', 'v1.19.6-eksbuild.7', {}, '1.34')).findings).toMatchObject([
      { recommended: 'v1.21.1-eksbuild.3', fix: expect.stringContaining('--addon-version v1.20.4-eksbuild.2') },
    ]);
  });

  test.each([
    ['withdrawn', 'v1.0.0-eksbuild.1', 'EKS names no default withdrawn for Kubernetes 1.35'],
    ['coredns', 'latest', 'latest cannot be compared with v1.13.2-eksbuild.11'],
  ])('%s %s is unchecked', async (name, version, reason) => {
    expect((await scanAddon(name, version)).unchecked).toMatchObject([{ check: 'addon-behind', reason }]);
  });

  test('40 clusters with one old add-on are one item, and one read of its versions', async () => {
    const { region, scan, count } = await start();
    for (let i = 0; i < 40; i++) {
      region
        .addCluster(`c${i}`, { version: i % 2 ? '1.35' : '1.36' })
        .addAddon('aws-ebs-csi-driver', 'v1.9.0-eksbuild.1');
    }
    const { report } = await scan();
    const [items] = renderTable(report, { width: Infinity, colour: false }).split('\nSummary');
    expect(items.match(/WARNING.*|is below/g)).toEqual(['WARNING   40 resources · addon-behind', 'is below']);
    expect(count('eks:DescribeAddonVersions')).toBe(1);
  });
});

describe('addon-health', () => {
  const healthOf = (fields) => scanAddon('coredns', 'v1.13.2-eksbuild.11', fields);

  test('gives the status and the issues, and counts as flapping', async () => {
    const issues = [{ code: 'InsufficientNumberOfReplicas', message: 'No pod is scheduled' }];
    expect(await healthOf({ status: 'DEGRADED', issues })).toMatchObject({
      flapping: ['addon-health'],
      findings: [
        {
          severity: 'warning',
          summary: 'status is DEGRADED: InsufficientNumberOfReplicas',
          notes: ['InsufficientNumberOfReplicas: No pod is scheduled'],
        },
      ],
    });
  });

  test('warns against OVERWRITE for a conflict', async () => {
    const { findings } = await healthOf({ status: 'UPDATE_FAILED', issues: [{ code: 'ConfigurationConflict' }] });
    expect(findings[0].fix).toContain('OVERWRITE would discard');
  });

  test.each(['ACTIVE', 'CREATING', 'UPDATING', 'DELETING'])('%s is healthy', async (status) => {
    expect((await healthOf({ status })).findings).toEqual([]);
  });
});
