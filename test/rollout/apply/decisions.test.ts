import { failure, ok } from '../../../lib/model/read';
import { shareOf, waveNamed } from '../../../lib/rollout/apply/choose';
import { leftOver } from '../../../lib/rollout/apply/report/phrases';
import { standingOf } from '../../../lib/rollout/apply/standing';
import { parsePlan } from '../../../lib/rollout/plan-file';
import { MIDDLE, NEWER, OLD, planOf, stepFor, TARGET } from './fleet';

const step = stepFor('prod/web');
const { createdAt, kubernetesVersion, amiType } = step;
const group = { status: 'ACTIVE', releaseVersion: OLD, createdAt, kubernetesVersion, amiType, tags: {} };

test.each([
  [{}, 'due'],
  [{ nodes: 40, createdAt: '2026-01-05T00:00:00Z' }, 'due'],
  [{ releaseVersion: TARGET }, 'skipped'],
  [{ releaseVersion: NEWER, createdAt: '2026-07-19T00:00:00.000Z' }, 'skipped'],
  [{ releaseVersion: '1.35.10-20260901' }, 'skipped'],
  [{ releaseVersion: TARGET, status: 'UPDATING' }, 'updating'],
  [{ releaseVersion: MIDDLE }, `its release is ${MIDDLE}`],
  [{ releaseVersion: 'ami-0abc' }, 'its release is ami-0abc'],
  [{ releaseVersion: undefined }, 'its release is unknown'],
  [{ releaseVersion: '1.36.1-20260601', kubernetesVersion: '1.36' }, 'its Kubernetes version is 1.36'],
  [{ releaseVersion: NEWER, amiType: 'AL2023_ARM_64_STANDARD' }, 'its AMI type is'],
  [{ createdAt: '2026-07-19T00:00:00.000Z' }, 'its creation time is'],
  [{ launchTemplate: { id: 'lt-0abc', version: '8' } }, 'its launch template is lt-0abc/8, where the plan has none'],
  [{ tags: { 'aws:cloudformation:stack-name': 'nodes' } }, 'CloudFormation owns it'],
  [{ status: 'DEGRADED' }, 'The group is DEGRADED'],
  [{ status: 'DELETING' }, 'The group is DELETING'],
  [{ status: undefined }, 'in an unknown state'],
])('a group with %j stands as "%s"', (fields, said) => {
  const standing = standingOf(step, ok({ ...group, ...fields }));
  expect(standing.kind === 'unfit' ? standing.why : standing.kind).toContain(said);
});

test("Bottlerocket's releases are compared as numbers", () => {
  const line = { amiType: 'BOTTLEROCKET_x86_64' };
  const rocket = { ...step, ...line, from: '1.8.0-aaaaaaaa', to: '1.9.0-bbbbbbbb' };
  expect(standingOf(rocket, ok({ ...group, ...line, releaseVersion: '1.10.0-cccccccc' })).kind).toBe('skipped');
});

test('a deleted group is refused, and an unread one is not judged', () => {
  expect(standingOf(step, failure('absent', 'gone')).kind).toBe('unfit');
  expect(standingOf(step, failure('denied', 'denied')).kind).toBe('unread');
});

describe('accounts', () => {
  const [OWN, OTHER, THIRD] = ['111122223333', '222233334444', '333344445555'];
  const share = (accounts: string[], narrowedTo?: string, wave = {}) => {
    const steps = accounts.map((account) => ({ ...step, account }));
    const plan = parsePlan(JSON.stringify(planOf(steps, wave)));
    return shareOf(plan, waveNamed(plan, 'prod'), OWN, narrowedTo);
  };
  const current = [{ ...step, code: 'current', reason: 'It is current.' }];

  test.each([
    [[OTHER], undefined, `The plan is for account ${OTHER}, but these credentials are for ${OWN}`],
    [[OTHER], OWN, `The plan is for account ${OTHER}`],
    [[OWN, OTHER], OTHER, `--account is for account ${OTHER}`],
    [[OWN, OTHER], undefined, `Add --account ${OWN}`],
  ])('steps for %j with --account %s are refused', (accounts, narrowedTo, said) => {
    expect(() => share(accounts, narrowedTo)).toThrow(said);
  });

  test('--account takes its own steps, and the rest are named', () => {
    const narrowed = share([OTHER, OWN, THIRD], OWN);
    expect(narrowed.steps.map(({ account }) => account)).toEqual([OWN]);
    expect(leftOver(narrowed)).toEqual([OTHER, THIRD].map((id) => expect.stringContaining(`${id}: prod/web`)));
  });

  test('an account that the plan read and found empty has nothing to do, and hears of what was not read', () => {
    const unchecked = [{ account: OWN, region: 'us-east-2', reason: 'denied' }];
    const made = { ...planOf([{ ...step, account: OTHER }]), accounts: [{ id: OWN }, { id: OTHER }], unchecked };
    const plan = parsePlan(JSON.stringify(made));
    const own = shareOf(plan, waveNamed(plan, 'prod'), OWN, OWN);
    expect([own.steps, leftOver(own).at(-1)]).toEqual([[], expect.stringContaining('could not read 1 part')]);
  });

  test('an account that the plan found current has nothing to do, but must be named', () => {
    expect(share([OTHER], OWN, { current }).steps).toEqual([]);
    expect(() => share([OTHER], undefined, { current })).toThrow(`Wave prod is for account ${OTHER}`);
  });
});
