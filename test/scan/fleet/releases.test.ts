import { join } from 'node:path';
import { build } from 'esbuild';
import { readReleases } from '../../../lib/scan/fleet/releases';
import { deny } from '../../sandbox/account/faults';
import { REGION, start } from '../harness';

const IMAGE = { region: REGION, amiType: 'AL2023_x86_64_STANDARD', kubernetesVersion: '1.35' };

test('every minor and AMI type of one release shares its name, ten to a call', async () => {
  const { server } = await start();
  const images = ['1.31', '1.32', '1.33', '1.34', '1.35', '1.36'].flatMap((kubernetesVersion) =>
    [IMAGE.amiType, 'AL2023_ARM_64_STANDARD'].map((amiType) => ({ ...IMAGE, amiType, kubernetesVersion })),
  );
  const { releases, failures } = await readReleases(images);
  expect(releases).toMatchObject(
    images.map((image) => ({ ...image, family: 'Amazon Linux 2023', release: '20260714' })),
  );
  expect(failures).toEqual([]);
  expect(server.calls.map(({ action }) => action)).toEqual(['ssm:GetParameters', 'ssm:GetParameters']);
});

test('a denied region is one failure, and a line that SSM lacks is none', async () => {
  const { server } = await start();
  server.hooks.push(deny({ region: 'us-east-2' }));
  const others = [
    { region: 'us-east-2' },
    { region: 'us-east-2', kubernetesVersion: '1.34' },
    { kubernetesVersion: '1.99' },
  ];
  expect(await readReleases([IMAGE, ...others.map((other) => ({ ...IMAGE, ...other }))])).toMatchObject({
    releases: [{ ...IMAGE, releaseVersion: '1.35.6-20260714' }],
    failures: [{ region: 'us-east-2', reason: 'ssm:GetParameters is denied' }],
  });
});

test('it imports no SDK client but SSM', async () => {
  const entryPoints = [join(__dirname, '../../../lib/scan/fleet/releases.ts')];
  const { outputFiles } = await build({
    entryPoints,
    bundle: true,
    packages: 'external',
    platform: 'node',
    write: false,
  });
  expect(outputFiles[0].text.match(/@aws-sdk\/client-[\w-]+/g)).toEqual(['@aws-sdk/client-ssm']);
});
