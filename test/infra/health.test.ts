import { Annotations as Notes, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { HealthForwarderStack, PatchWatch } from '../../lib';
import { forwarderRegions, warnOfMissingForwarders } from '../../lib/infra/health';
import { ACCOUNT, newApp, synthApp, text } from './synth';

test.each([
  [undefined, 'eu-west-1', []],
  [['eu-west-1', 'us-east-1', 'us-east-1'], 'eu-west-1', ['us-east-1']],
  ['all', 'eu-west-1', ['us-west-2']],
  ['all', 'us-west-2', []],
  ['all', 'us-gov-west-1', ['us-gov-east-1']],
  ['all', 'cn-north-1', ['cn-northwest-1']],
])('watching %j from %s needs forwarders in %j', (regions, home, expected) => {
  expect(forwarderRegions(regions, home)).toEqual(expected);
});

test('a forwarder is a rule and a role, needs no bootstrap, and sends what the main rule hears', () => {
  const { forwarders, props } = synthApp({ regions: ['eu-west-1', 'us-east-1'] });
  expect(forwarders.map((stack) => [stack.stackName, stack.region])).toEqual([
    ['PatchWatchHealth-us-east-1', 'us-east-1'],
  ]);
  const { Resources, Parameters } = Template.fromStack(forwarders[0]).toJSON();
  const [role, policy, rule, ...rest] = Object.values(Resources).map((resource) => resource.Properties);
  const bus = `arn:aws:events:eu-west-1:${ACCOUNT}:event-bus/default`;
  expect([Parameters, rest]).toEqual([undefined, []]);
  expect(role.AssumeRolePolicyDocument.Statement[0].Principal).toEqual({ Service: 'events.amazonaws.com' });
  expect(policy.PolicyDocument.Statement.map((s) => [s.Action, text(s.Resource)])).toEqual([['events:PutEvents', bus]]);
  expect(rule.Targets.map((target) => [text(target.Arn), text(target.RoleArn)])).toEqual([[bus, '<Role>']]);
  expect(rule.EventPattern).toEqual(props('HealthRule').EventPattern);
  expect(rule.EventPattern.detail.eventTypeCode).toContain('AWS_EKS_PLANNED_LIFECYCLE_EVENT');
});

test('a forwarder to its own region is refused', () => {
  const props = { env: { region: 'eu-west-1' }, targetRegion: 'eu-west-1' };
  expect(() => new HealthForwarderStack(newApp(), 'Loop', props)).toThrow(/forward eu-west-1 to itself/);
});

describe('the warning about forwarders', () => {
  const warningsOf = (stack) =>
    Annotations.fromStack(stack)
      .findWarning('*', Match.stringLikeRegexp('HealthForwarderStack'))
      .map(({ entry }) => entry.data);
  const [eu, us, ap] = ['eu-west-1', 'us-east-1', 'ap-south-1'];

  test('names the region and the stack to add, whether the others come before or after', () => {
    const app = newApp();
    new HealthForwarderStack(app, 'Before', { env: { region: us }, targetRegion: eu });
    const stack = new Stack(app, 'Platform', { env: { region: eu } });
    new PatchWatch(stack, 'Watch', { regions: [eu, us, ap, 'us-west-2'] });
    new HealthForwarderStack(app, 'After', { env: { region: 'us-west-2' }, targetRegion: eu });
    expect(warningsOf(stack)).toEqual([
      expect.stringMatching(
        /^AWS Health events in ap-south-1 will.*region: 'ap-south-1' }, targetRegion: 'eu-west-1' }/,
      ),
    ]);
  });

  test('can be acknowledged', () => {
    const stack = new Stack(newApp(), 'Platform', { env: { region: eu } });
    warnOfMissingForwarders(stack, [us]);
    Notes.of(stack).acknowledgeWarning('patchwatch:noForwarder');
    expect(warningsOf(stack)).toEqual([]);
  });

  test.each([
    ['only the home region', eu, [eu], [], []],
    ['a forwarder to another region', eu, [eu, us], [[{ region: us }, ap]], [us]],
    ['a forwarder in another account', eu, [us], [[{ region: us, account: '444455556666' }, eu]], [us]],
    ['a forwarder with no environment', eu, [eu, us], [[undefined, eu]], []],
    ['all regions', eu, 'all', [], ['us-west-2']],
    ['all regions, from the one that hears them', 'us-west-2', 'all', [], []],
    ['one region, and an unknown home', undefined, [eu], [], []],
    ['two regions, and an unknown home', undefined, [eu, us], [], [eu, us]],
    ['a home that a forwarder names', undefined, [eu, us, ap], [[{ region: us }, eu]], [ap]],
  ])('with %s', (_, home, regions, forwarders, expected) => {
    const app = newApp();
    const stack = new Stack(app, 'Platform', { env: { account: ACCOUNT, region: home } });
    warnOfMissingForwarders(stack, regions);
    for (const [env, targetRegion] of forwarders) new HealthForwarderStack(app, 'Forwarder', { env, targetRegion });
    expect(
      warningsOf(stack)
        .join()
        .match(/(?<=env: { region: ')[\w-]+/g) ?? [],
    ).toEqual(expected);
  });
});
