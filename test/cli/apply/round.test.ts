import { join } from 'node:path';
import { DAY } from '../../../lib/model/time';
import { NEWER, OLD, REGION, TARGET } from '../../rollout/apply/fleet';
import { startWorld } from '../../rollout/apply/world';
import { WAVES } from '../../rollout/plan/world';
import { SAMPLE_DATE } from '../../sandbox/account';
import { folderWith, runCli } from '../run';

test('prod gets the release that staging has soaked, although a newer one has come out since', async () => {
  const { account, server, groups, clock, apply } = await startWorld(['staging/web', 'prod/web']);
  const cwd = folderWith({ 'patchwatch.yaml': JSON.stringify({ regions: [REGION], rollout: { waves: WAVES } }) });
  const saved = join(cwd, 'plan.json');
  const plan = async () => {
    const { code } = await runCli(['plan', '--out', saved], { endpoint: server.url, now: new Date(clock.now()), cwd });
    expect(code).toBe(0);
  };
  const releases = () => Object.values(groups).map((group) => group.releaseVersion);

  account.publishUpTo('2026-07-01');
  await plan();
  expect((await apply({ saved, wave: 'staging' })).code).toBe(0);
  expect(await apply({ saved, wave: 'prod' })).toMatchObject({ code: 0, output: expect.stringContaining('no step') });
  expect(releases()).toEqual([TARGET, OLD]);

  await clock.sleep(4 * DAY);
  account.publishUpTo(SAMPLE_DATE);
  await plan();
  for (const wave of ['staging', 'prod']) expect((await apply({ saved, wave })).code).toBe(0);
  expect(releases()).toEqual([NEWER, TARGET]);
});
