import fc from 'fast-check';
import { renderAlarm, renderAlert } from '../../../../lib/watch/delivery/email/render';
import * as slack from '../../../../lib/watch/delivery/slack/render';
import { alarm, alertsWith, digest, everyKind, hostileText, wordsOf } from '../samples';

test('every alert and alarm says all that Slack says, with no markup', () => {
  const pairs = everyKind().map((alert) => [renderAlert(alert), slack.renderAlert(alert)]);
  for (const [{ body }, inSlack] of [...pairs, [renderAlarm(alarm(), 'acme'), slack.renderAlarm(alarm(), 'acme')]]) {
    expect(wordsOf(inSlack).filter((word) => !body.includes(word))).toEqual([]);
    expect(body).not.toMatch(/[*`<{\u200b]|&amp;/);
  }
});

test('each command and each address has a line of its own', () => {
  expect(renderAlert(digest()).body).toContain(
    [
      '🔴 prod / late · eu-west-1 · 40 days, 3 releases behind',
      '1.35.3-20260415 → 1.35.6-20260714',
      'Release notes: https://example.com/notes?a=1&b=2',
      '⛔ No free addresses',
      'Add a subnet, or set "maxUnavailable" to 1.',
      'Check the drain first:',
      '    patchwatch drain --context arn:aws:eks:eu-west-1:111122223333:cluster/prod --nodegroup late',
      '    aws eks update-nodegroup-version --cluster-name prod',
    ].join('\n'),
  );
});

test('the subject says what and whose, and a long title leaves room for the account', () => {
  expect(renderAlarm(alarm(), 'Zürich').subject).toBe('patchwatch needs attention - Zurich (111122223333)');
  expect(renderAlert(digest()).subject).toMatch(/^patchwatch: Weekly digest: .*\.\.\. - acme-prod \(111122223333\)$/);
});

test('any mail is one that SNS takes, and no name forges a line', () => {
  fc.assert(
    fc.property(hostileText, fc.constantFrom(1, 25), (text, pools) => {
      for (const { subject, body } of [...alertsWith(text, pools).map(renderAlert), renderAlarm(alarm(text), text)]) {
        expect(subject).toMatch(/^\w[ -~]{0,98}$/);
        expect(Buffer.byteLength(body)).toBeLessThan(200_000);
        expect(body.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u);
        expect(body).not.toMatch(/^\s*(aws|✅) forged/m);
      }
    }),
    { seed: 15, numRuns: 15 },
  );
});
