import { deny, fail } from '../../sandbox/account/faults';
import { APRIL, JANUARY, NEWEST, startCurrent, WEB } from '../harness';

const BASE = 'amazon-eks-node-al2023-x86_64-standard-1.35-v20260114';
const codes = ({ notes }) =>
  notes.map(({ code }) => code).filter((code) => !/^(self-managed-addons|flaws-)/.test(code));

describe('an image of your own', () => {
  test('from last week on a base from January is behind since January, and must be rebuilt', async () => {
    const { bake, image, pin, scan } = await startCurrent();
    const { releaseVersion: current } = pin(bake('golden', image(JANUARY)));
    const { findings, inventory, unchecked } = await scan();
    const facts = { current, base: BASE, recommended: NEWEST, daysBehind: 185 };
    expect(findings).toMatchObject([{ check: 'ami-behind', severity: 'critical', ...facts }]);
    expect(findings[0].notes).toEqual([expect.stringContaining(`golden was built from ${BASE}`)]);
    expect(findings[0].fix).toMatch(`Rebuild your image on the current base image (${image(NEWEST)})`);
    expect(findings[0].fix).not.toContain('ImageId=');
    expect([inventory[1], unchecked]).toMatchObject([facts, []]);
  });

  test('on the newest base is quiet, however old it is', async () => {
    const { bake, image, pin, scan } = await startCurrent();
    pin(bake('golden', image(NEWEST), { createdAt: '2026-07-16T00:00:00Z' }));
    const result = await scan({ now: new Date('2026-10-01') });
    expect([result.findings, result.unchecked, codes(result)]).toEqual([[], [], []]);
  });

  test('is followed through several builds and another region, past a copy that keeps the name', async () => {
    const { account, bake, cluster, scan } = await startCurrent();
    const virginia = account.region('us-east-1');
    const id = virginia.imageId({
      amiType: 'AL2023_x86_64_STANDARD',
      kubernetesVersion: '1.35',
      releaseVersion: JANUARY,
    });
    // AWS's own images have a source too.
    virginia.images.get(id)!.source = { id: 'ami-0al2023' };
    const copy = virginia.addImage({ name: BASE, createdAt: '2026-07-01T00:00:00Z', source: { id } });
    const hardened = bake('hardened', undefined, { source: { id: copy.id, region: 'us-east-1' } });
    cluster.addKarpenterNode('spot', bake('golden', hardened));
    const { findings } = await scan();
    expect(findings).toMatchObject([{ resource: 'karpenter/spot', daysBehind: 185, base: BASE }]);
    expect(findings[0].fix).toMatch(/^Rebuild your image .* select it in EC2NodeClass default/);
  });

  test.each([
    ['1.32.9-20251209', 'AL2_x86_64', ['ami-end-of-life', 'version-skew']],
    ['1.29.15-20260318', undefined, ['ami-end-of-life', 'version-skew']],
    ['1.33.13-20260714', undefined, ['version-skew']],
  ])('on %s has the findings of that base, each with advice to rebuild', async (release, amiType, checks) => {
    const { bake, cluster, image, scan } = await startCurrent();
    cluster.addKarpenterNode('spot', bake('golden', image(release, amiType)));
    const { findings, unchecked } = await scan();
    expect([findings.map(({ check }) => check), unchecked]).toEqual([checks, []]);
    for (const { fix } of findings) expect(fix).toMatch(/build (of )?your image/);
  });

  test("stays under the overrides and snoozes for ami-age, which AWS's own images do not", async () => {
    const { bake, cluster, image, pin, scan } = await startCurrent();
    pin(bake('golden', image(JANUARY)));
    cluster.addKarpenterNode('plain', image(JANUARY));
    const match = { check: 'ami-age' };
    const overrides = [{ match, warnAfterDays: 180, criticalAfterDays: 365 }];
    const { findings } = await scan({
      settings: { overrides, snoozes: [{ match, until: '2026-08-01', reason: 'Rebuilding' }] },
    });
    expect(findings.map(({ resource, severity, snoozed }) => [resource, severity, snoozed?.reason])).toEqual([
      ['karpenter/plain', 'critical', undefined],
      ['nodegroup/web', 'warning', 'Rebuilding'],
    ]);
  });

  test('is ahead when its base is', async () => {
    const { account, bake, image, pin, scan } = await startCurrent();
    pin(bake('golden', image(NEWEST)));
    account.rollBackTo('2026-07-01');
    expect((await scan()).findings).toMatchObject([{ check: 'ami-ahead' }]);
  });

  test.each(['ami-behind', 'ami-age'])('goes by its base when only %s runs', async (check) => {
    const { bake, image, pin, scan } = await startCurrent();
    pin(bake('golden', image(JANUARY)));
    expect((await scan({ checks: [check] })).findings).toMatchObject([{ check, daysBehind: 185 }]);
  });
});

describe('with no lineage, the report says that age is the evidence', () => {
  test.each([
    ['no source', () => undefined, /only evidence\.$/],
    ['a source that is gone', () => 'ami-0dead', /ami-0dead is gone/],
    [
      'a source of unknown origin',
      (bake) => bake('vendor', undefined, { createdAt: '2026-01-05T00:00:00Z' }),
      /vendor, created on 2026-01-05/,
    ],
    ["a source that only has AWS's name", (bake) => bake(BASE, undefined, { owner: '999999999999' }), /descends from/],
    ['a circle of sources', (bake) => bake('a', bake('b', bake('a'))), /descends from b/],
  ])('for %s', async (_, sourceOf, text) => {
    const { bake, pin, scan } = await startCurrent();
    pin(bake('golden', sourceOf(bake)));
    expect(await scan({ checks: ['ami-behind', 'ami-age'] })).toMatchObject({
      findings: [],
      unchecked: [],
      notes: [{ resource: 'nodegroup/web', code: 'unknown-lineage', text: expect.stringMatching(text) }],
    });
  });

  test('and that nothing judged it if ami-age did not run', async () => {
    const { bake, pin, scan } = await startCurrent();
    pin(bake('golden'));
    expect((await scan({ checks: ['ami-behind'] })).notes?.[0].text).toContain('that check did not run');
  });
});

describe('a source that cannot be read', () => {
  test.each([
    ['denied', deny, true],
    ['failing', fail, false],
  ])('in another region that is %s is a note, and resolves only if it will last', async (_, fault, firm) => {
    const { bake, pin, scan, server } = await startCurrent();
    pin(bake('golden', undefined, { source: { id: 'ami-0b', region: 'us-east-1' } }));
    server.hooks.push(fault({ region: 'us-east-1' }));
    const result = await scan();
    expect([result.unchecked, codes(result)]).toEqual([[], ['unknown-lineage']]);
    expect(result.judged.includes(`${WEB}/ami-behind`)).toBe(firm);
  });

  test('for an outage in its own region is unchecked', async () => {
    const { bake, image, pin, scan, server } = await startCurrent();
    pin(bake('golden', image(JANUARY)));
    server.hooks.push(fail({ action: 'ec2:DescribeImages', when: (_, { body }) => body.includes(image(JANUARY)) }));
    expect((await scan()).unchecked).toMatchObject([{ resource: 'nodegroup/web' }]);
  });
});

describe('an image that EC2 no longer lists', () => {
  async function startWithdrawn() {
    const world = await startCurrent();
    const id = world.bake('acme-1.35', undefined, { createdAt: '2026-01-10T00:00:00Z', withdrawn: true });
    world.cluster.addKarpenterNode('spot', id);
    return world;
  }

  test('is named and dated by its instance', async () => {
    const { findings, unchecked } = await (await startWithdrawn()).scan();
    expect([findings, unchecked]).toMatchObject([[{ check: 'ami-age', severity: 'critical', daysBehind: 191 }], []]);
    expect(findings[0].notes?.join(' ')).toMatch(/acme-1.35 was created on 2026-01-10.*deregistered/);
  });

  test('is judged by its release if AWS built it', async () => {
    const { image, pin, region, scan } = await startCurrent();
    region.images.get(pin(image(APRIL)).releaseVersion)!.withdrawn = true;
    expect(await scan()).toMatchObject({ findings: [{ check: 'ami-behind', daysBehind: 88 }], unchecked: [] });
  });

  test('stays unchecked without the grant, which a note names', async () => {
    const { scan, server } = await startWithdrawn();
    server.hooks.push(deny({ action: 'ec2:DescribeInstanceImageMetadata' }));
    expect(await scan({ checks: ['ami-age'] })).toMatchObject({
      unchecked: [{ resource: 'karpenter/spot', reason: expect.stringContaining('is gone') }],
      notes: [{ code: 'missing-grant', text: expect.stringContaining('ec2:DescribeInstanceImageMetadata is denied') }],
    });
  });
});
