import { Annotations, Match } from 'aws-cdk-lib/assertions';
import { synthApp, text } from './synth';

const mail = (name, address = 'team@example.com') => ({ name, type: 'email', address, match: { cluster: name } });
const routes = [
  { name: 'hook', type: 'webhook', secret: 'hook', signingParameter: '/signing', continue: true },
  mail('a'),
  mail('b'),
  { name: 'team', type: 'teams', parameter: '/teams' },
];
const mailIds = ({ resources }) => Object.keys(resources).filter((id) => id.startsWith('Mail'));

describe('with a route that takes the rest', () => {
  const app = synthApp({ routes, slack: { webhookParameter: '/old/slack' } });

  test('the notifier reads just what the routes store, and publishes to just their topics', () => {
    const grants = app.grants('SlackNotifierRoleDefaultPolicy').filter((line) => /^(ssm|secrets|sns)/.test(line));
    expect(grants.map((line) => line.replace(/arn:.*\d{12}:|(?<=Mail)\w+/, ''))).toEqual([
      'secretsmanager:GetSecretValue on secret:hook-??????',
      'sns:Publish on <Mail>',
      'sns:Publish on <Mail>',
      'ssm:GetParameter on parameter/signing',
      'ssm:GetParameter on parameter/teams',
    ]);
    expect(JSON.stringify(app.template.toJSON())).not.toMatch(/old\/slack|slack-webhook/);
  });

  test('no description of an alarm, a function or an output assumes Slack', () => {
    const descriptions = JSON.stringify(app.template.toJSON()).match(/Description":"[^"]*/g);
    expect(descriptions.length).toBeGreaterThan(30);
    expect(descriptions.filter((words) => words.includes('Slack'))).toEqual([]);
  });

  test("synthesis warns that nothing reaches Slack's webhook", () => {
    Annotations.fromStack(app.stack).hasWarning('*', Match.stringLikeRegexp('Nothing reaches slack.webhookParameter'));
  });

  test('each e-mail route has an encrypted topic, which a rename keeps', () => {
    expect(app.ofType('AWS::SNS::Topic').map(({ KmsMasterKeyId }) => text(KmsMasterKeyId))).toEqual(
      Array(4).fill('<Key>'),
    );
    expect(app.ofType('AWS::SNS::Subscription').filter(({ Endpoint }) => Endpoint === 'team@example.com')).toHaveLength(
      2,
    );
    const renamed = synthApp({ routes: [mail('c'), mail('d')], slack: { webhookParameter: '/old/slack' } });
    expect(mailIds(renamed)).toEqual(mailIds(app));
    Annotations.fromStack(renamed.stack).hasNoWarning('*', Match.stringLikeRegexp('Nothing reaches'));
  });

  test("the summary lists every route, and none as Slack's", () => {
    const summary = JSON.parse(text(app.outputs.Summary.Value));
    expect(summary.routes).toEqual([]);
    expect(summary.destinations.map(({ type, alarms }) => [type, alarms])).toEqual([
      ['webhook', true],
      ['email', undefined],
      ['email', undefined],
      ['teams', true],
    ]);
  });
});

test('too many e-mail routes are refused with the fix', () => {
  const many = Array.from({ length: 21 }, (_, i) => mail(`m${i}`));
  expect(() => synthApp({ routes: many })).toThrow(/21 of the type email.*mailing list/);
});
