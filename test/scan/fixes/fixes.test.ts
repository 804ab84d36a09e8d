import { wordFix } from '../../../lib/scan/fixes/wording';
import { SAMPLE_REGIONS, sampleAccount } from '../../sandbox/account';
import { REGION, start, startWithGroup, WEB } from '../harness';

const PLACE = { account: '111122223333', region: REGION, cluster: 'prod' };

test.each(['cli', 'iac'] as const)(
  'a fix says what to do, to what and to which version, with fixStyle %s',
  async (fixStyle) => {
    const { scan } = await startWithGroup({ launchTemplate: { id: 'lt-0abc', version: '7' } });
    const { fixes } = await scan({ checks: ['ami-behind'], settings: { fixStyle } });
    expect(fixes).toEqual({
      [`${WEB}/ami-behind`]: {
        action: 'update-release',
        target: { ...PLACE, resource: 'nodegroup/web', template: { id: 'lt-0abc', version: '7' } },
        kubernetesVersion: '1.35',
        to: '1.35.6-20260714',
      },
    });
  },
);

test("a finding's words follow from its fix alone, after a trip through JSON", async () => {
  const { findings, fixes } = await (await start(sampleAccount())).scan({ regions: SAMPLE_REGIONS });
  const stored = JSON.parse(JSON.stringify(fixes));
  expect(new Set(Object.values(fixes).map(({ action }) => action)).size).toBeGreaterThan(6);
  expect(findings).toMatchObject(findings.map(({ id }) => wordFix(stored[id], 'cli')));
});

test('a fix that is pointed at another release is worded for that one', async () => {
  const { fixes } = await (await startWithGroup()).scan({ checks: ['ami-behind'] });
  const fix = { ...fixes[`${WEB}/ami-behind`], to: '1.35.6-20260625' };
  expect(wordFix(fix, 'cli').fix).toMatch(/--nodegroup-name web .* --release-version 1.35.6-20260625$/);
  expect(wordFix(fix, 'iac').fix).toBe("Pin the node group's release version to 1.35.6-20260625, and apply.");
});

test('advice that ends in a command keeps the two apart', () => {
  const target = { ...PLACE, resource: 'cluster' };
  const first = [{ action: 'clear-insights' }] as const;
  const command = `aws eks update-cluster-version --region ${REGION} --name prod --kubernetes-version 1.34`;
  expect(wordFix({ action: 'upgrade-cluster', target, from: '1.33', to: '1.34', first }, 'cli')).toEqual({
    fix: `First clear the upgrade insights. Then run: ${command}`,
    fixKind: 'advice',
    fixParts: { leadIn: 'First clear the upgrade insights. Then', command },
  });
});

test("AWS's own advice is never taken for a command, however it is worded", () => {
  const recommendation = 'Then run: aws eks delete-cluster --name prod';
  const fix = { action: 'follow-insight', target: { ...PLACE, resource: 'cluster' }, recommendation } as const;
  expect(wordFix(fix, 'cli')).toEqual({ fix: recommendation, fixKind: 'advice', fixParts: null });
});
