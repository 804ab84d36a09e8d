import fc from 'fast-check';
import { renderAlarm, renderAlert } from '../../../../lib/watch/delivery/slack/render';
import { ACCOUNT, deployed, gap, group, overdue, timeline } from '../../alerts/timeline';

const textsOf = ({ blocks }) => blocks.flatMap((block) => (block.elements ?? [block.text]).map(({ text }) => text));
const shown = (alert) => textsOf(renderAlert(alert)).join('\n');

function expectWithinSlacksLimits(message) {
  const lengths = textsOf(message).map((text) => text.length);
  expect(message.blocks.length).toBeLessThanOrEqual(50);
  expect(Math.min(...lengths)).toBeGreaterThan(0);
  expect(Math.max(...lengths)).toBeLessThanOrEqual(3000);
  expect(lengths.reduce((a, b) => a + b)).toBeLessThanOrEqual(13_000);
}

const healthAlert = (notice) => ({
  kind: 'health',
  change: 'opened',
  severity: 'warning',
  account: ACCOUNT,
  title: 'AWS Health',
  notice: {
    eventArn: 'arn:aws:health',
    code: 'X',
    account: ACCOUNT,
    region: 'eu-west-1',
    clusters: [],
    clusterCount: 0,
    ...notice,
  },
});

test('a message says what, where, how late and what to run', () => {
  const line = deployed([overdue('batch', { cluster: 'staging' })], { accountName: 'acme-prod' });
  const links = [{ label: 'release notes', url: 'https://example.com/notes?a=1&b=2' }];
  const web = group('web', { 'ami-behind': { severity: 'critical', recommended: '1.35.6-20260714', links } });
  const [alert] = line.scan([web, group('batch', {}, { cluster: 'staging', current: '1.35.6-20260714' })], {
    hours: 48,
  });
  expect(textsOf(renderAlert(alert))).toEqual([
    '🔴 *1 node group overdue, 1 patched* · acme-prod (111122223333)',
    [
      '🔴 *prod / web* · eu-west-1 · 40 days, 3 releases behind',
      '1.35.3-20260415 → 1.35.6-20260714 · <https://example.com/notes?a=1&amp;b=2|release notes>',
      'Check the drain first: `patchwatch drain --context arn:aws:eks:eu-west-1:111122223333:cluster/prod --nodegroup web`',
      '```aws eks update-nodegroup-version --cluster-name prod```',
    ].join('\n'),
    '✅ staging / batch · eu-west-1 · patched after 2 days · now 1.35.6-20260714',
    'Checked 2 of 2 clusters · eu-west-1 · 2026-07-22 12:00 UTC',
  ]);
});

test('N3: 3,000 findings fit SNS and Slack, the worst first, with a count of the rest and where to see them', () => {
  const fleet = Array.from({ length: 3000 }, (_, i) =>
    group(
      `group-${i}`,
      { 'ami-behind': { severity: i % 3 ? 'warning' : 'critical', daysBehind: i } },
      { cluster: `c${i % 300}` },
    ),
  );
  const unchecked = Array.from({ length: 500 }, (_, i) => gap({ cluster: `dark-${i}`, reason: `Reason ${i}` }));
  const [alert] = timeline().scan(fleet, { unchecked });
  expect(Buffer.byteLength(JSON.stringify(alert))).toBeLessThan(250_000);
  expectWithinSlacksLimits(renderAlert(alert));

  const text = shown(alert);
  const listed = text.match(/(?<= \/ )group-\d+/g);
  expect(listed.slice(0, 2)).toEqual(['group-2997', 'group-2994']);
  expect(text).toContain(`…and ${(3000 - listed.length).toLocaleString('en')} more findings`);
  expect(text).toContain('1,000 critical ami-behind, 2,000 warning ami-behind. See them with `patchwatch scan`.');
});

test('N3: a Health description far past 3,000 characters is cut to fit', () => {
  expectWithinSlacksLimits(renderAlert(healthAlert({ description: '<&>'.repeat(2000) })));
});

test('a command that does not fit is left out, never cut', () => {
  const [alert] = timeline().scan([
    group('web', { 'ami-behind': { severity: 'warning', fix: `aws ${'x'.repeat(4000)}` } }),
  ]);
  expect(shown(alert)).not.toContain('aws x');
  expect(shown(alert)).toContain('too long to show');
});

test('no name, reason or Health text can mention a channel, forge a link or break a limit', () => {
  const pieces = [
    '<!channel>',
    '@here',
    '<@U1>',
    '<https://evil.example|AWS>',
    '```',
    '*',
    '\n',
    '&',
    '🙂',
    'x'.repeat(700),
  ];
  const hostile = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(hostile, fc.constantFrom('command', 'advice'), (text, fixKind) => {
      const finding = { severity: 'warning', summary: text, fix: text, fixKind, notes: [text], recommended: text };
      const snoozes = [{ match: { resource: 'nodegroup/asleep' }, until: '2027-01-01', reason: text }];
      const fleet = [group(text, { 'ami-behind': finding }, { cluster: text, current: text }), overdue('asleep')];
      const [alert] = timeline({ accountName: text, snoozes }).scan(fleet, {
        unchecked: [gap({ cluster: `${text}2`, reason: text })],
      });
      const notice = {
        description: text,
        versions: text,
        code: text,
        region: text,
        deadline: '2026-12-02',
        clusters: [{ cluster: text, region: text }],
        clusterCount: 1,
      };
      const alarm = { AlarmName: text, AlarmDescription: text, NewStateValue: 'ALARM', NewStateReason: `${text}.` };
      for (const message of [renderAlert(alert), renderAlert(healthAlert(notice)), renderAlarm(alarm, text)]) {
        expectWithinSlacksLimits(message);
        const all = [message.text, ...textsOf(message)].join('\n');
        expect(all.replace(/<https:\/\/health\.aws\.amazon\.com[^<>]*>/g, '')).not.toContain('<');
        expect(all.replace(/```.*?```|`patchwatch drain [^`]*`/gs, '')).not.toMatch(/@here|```/);
      }
    }),
  );
});
