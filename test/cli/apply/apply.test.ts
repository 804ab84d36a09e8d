import { once } from 'node:events';
import { SAMPLE_DATE } from '../../sandbox/account';
import { planOf, REGION, startFleet, stepFor, stuckOn, TARGET } from '../../rollout/apply/fleet';
import { folderWith, runCli, startCli } from '../run';

const PLAN = JSON.stringify(planOf([stepFor('prod/web')]));
const APPLY = ['apply', 'plan.json', '--wave', 'prod'];

let fleet: Awaited<ReturnType<typeof startFleet>>;
beforeEach(async () => void (fleet = await startFleet(['prod/web'], Date.now)));
afterEach(() => fleet.close());

const options = (files = {}) => ({
  endpoint: fleet.server.url,
  now: SAMPLE_DATE,
  cwd: folderWith({ 'plan.json': PLAN, ...files }),
});

test('without a terminal, a piped "yes" changes nothing', async () => {
  const { code, stdout, stderr } = await runCli(APPLY, { ...options(), input: 'yes\n' });
  expect(stdout).toContain(`prod · ${REGION}\n  update  web`);
  expect(stderr).toContain('nothing was changed. Add --yes');
  expect([code, fleet.updates.requests]).toEqual([2, []]);
});

test.each([
  ['a plan that is cut off', [], PLAN.slice(0, -9), 'plan.json is damaged'],
  ['a plan for another account', [], PLAN.replace('111122223333', '222233334444'), 'is for account 222233334444'],
  ['a wave that is not there', [], PLAN.replace('"name":"prod"', '"name":"prd"'), 'Did you mean prd?'],
  ['--force', ['--force'], PLAN, "unknown option '--force'"],
])('%s exits 2', async (_, flags, plan, said) => {
  const { code, stderr } = await runCli([...APPLY, '--yes', ...flags], options({ 'plan.json': plan }));
  expect(stderr).toContain(said);
  expect([code, fleet.updates.requests]).toEqual([2, []]);
});

test('no setting hides a blocker, and a plan that PowerShell saved is read', async () => {
  fleet.groups['prod/web'].labels = { 'node-role.kubernetes.io/worker': '' };
  fleet.kubes.prod.objects.push(...stuckOn('web'));
  const snoozes = [{ match: { cluster: 'prod' }, until: '2026-09-01', reason: 'Known' }];
  const files = {
    'patchwatch.yaml': JSON.stringify({ checks: ['ami-behind'], snoozes }),
    'plan.json': Buffer.from(`\ufeff${PLAN}\r\n`, 'utf16le'),
  };
  const { code, stdout } = await runCli([...APPLY, '--yes'], options(files));
  expect(stdout).toMatch(/update-blocked: an update will fail[^]*The drain will stop at shop\/api/);
  expect([code, fleet.updates.requests]).toEqual([1, []]);
});

test.each(['SIGINT', 'SIGTERM'] as const)('%s says what is still running', async (signal) => {
  fleet.updates.script('prod/web', { until: () => false });
  const { child, done } = startCli([...APPLY, '--yes', '--skip-drain-check'], options());
  while (!String(await once(child.stdout, 'data')).includes(`updating to ${TARGET}`));
  child.kill(signal);
  const { code, stdout, stderr } = await done;
  expect(stdout).toMatch(/UNFINISHED +prod\/web · eu-west-1 · UPDATING on .*\n +The update goes on in EKS/);
  expect([code, stderr]).toEqual([1, '']);
});
