import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkOut } from '../../../lib/cli/plan/save';
import { JUNE, startWaves, WAVES } from '../../rollout/plan/world';
import { SAMPLE_DATE } from '../../sandbox/account';
import { deny } from '../../sandbox/account/faults';
import { REGION } from '../../scan/harness';
import { folderWith, runCli } from '../run';

test('--out saves what --format json prints, and a blind plan exits 3', async () => {
  const { server } = await startWaves();
  const cwd = folderWith({ 'patchwatch.yaml': JSON.stringify({ regions: [REGION], rollout: { waves: WAVES } }) });
  const run = () =>
    runCli('plan --format json --out round.json'.split(' '), { endpoint: server.url, now: SAMPLE_DATE, cwd });
  const { code, stdout } = await run();
  expect([code, JSON.parse(stdout).waves[1]]).toMatchObject([0, { name: 'prod', steps: [{ to: JUNE }] }]);
  expect(readFileSync(join(cwd, 'round.json'), 'utf8')).toBe(stdout);
  expect(server.calls.filter(({ action }) => !/:(Describe|List|Get)/.test(action))).toEqual([]);

  server.hooks.push(deny({ action: 'eks:ListClusters' }));
  expect(await run()).toMatchObject({ code: 3, stderr: expect.stringContaining('The plan is incomplete') });
});

test.each([
  ['patchwatch.yaml', 'holds something other than a plan'],
  ['.', 'that is a folder'],
  ['no/round.json', 'its folder does not exist'],
])('--out %s is refused', (name, message) => {
  expect(() => checkOut(join(folderWith({ 'patchwatch.yaml': 'regions: all' }), name))).toThrow(message);
});
