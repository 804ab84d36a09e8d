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
  const listed = [...new Set(text.match(/(?<= \/ )group-\d+/g))];
  expect(listed.slice(0, 2)).toEqual(['group-2997', 'group-2994']);
  const alike = Number(/ and (\d+) more ·/.exec(text)[1]);
  expect(text).toContain(`…and ${(3000 - listed.length - alike).toLocaleString('en')} more findings`);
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

test('a control character in a name is escaped in its command, and a queued command that holds one is left out', () => {
  const [alert] = timeline().scan([overdue('', { resource: 'karpenter/a\x1b\u202eb' })]);
  expect(shown(alert)).toContain(String.raw`--nodegroup $'a\033\342\200\256b' --by karpenter`);
  alert.items[0].findings[0].drain.command = "patchwatch drain --nodegroup 'a\x1bb'";
  expect(shown(alert)).toContain('Check the drain first: (a command with control characters is left out)');
});

test('no outside text can mention a channel, forge a link, break a limit or bring a control character', () => {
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
    ' `a\x1b[2J` ',
    '\u202e',
    '\u2066\u200f\u061c',
    '\0\r\t\x7f\x85\x9b\u2028',
    'x'.repeat(700),
  ];
  const hostile = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 8 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(hostile, fc.constantFrom('command', 'advice'), (text, fixKind) => {
      const finding = { severity: 'warning', summary: text, fix: text, fixKind, notes: [text], recommended: text };
      const notes = [{ region: 'eu-west-1', cluster: text, code: 'hybrid-nodes' }];
      const slack = { routes: [{ name: 'idle', match: { cluster: `${text}3` } }] };
      const snoozes = [{ match: { resource: 'nodegroup/asleep' }, until: '2027-01-01', reason: text }];
      const fleet = [group(text, { 'ami-behind': finding }, { cluster: text, current: text }), overdue('asleep')];
      const alerts = timeline({ accountName: text, snoozes, slack }).scan(fleet, {
        notes,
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
      const images = [{ region: text, amiType: text, releaseVersion: text }];
      const release = {
        kind: 'release',
        title: text,
        account: text,
        images,
        notesUrl: `https://health.aws.amazon.com/${text}`,
      };
      const alarm = { AlarmName: text, AlarmDescription: text, NewStateValue: 'ALARM', NewStateReason: `${text}.` };
      for (const message of [...[...alerts, healthAlert(notice), release].map(renderAlert), renderAlarm(alarm, text)]) {
        expectWithinSlacksLimits(message);
        const all = [message.text, ...textsOf(message)].join('\n');
        expect(all.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/u);
        expect(all.replace(/<https:\/\/health\.aws\.amazon\.com[^<>]*>/g, '')).not.toContain('<');
        expect(all.replace(/<https[^|]*|```.*?```|`patchwatch drain [^`]*`/gs, '')).not.toMatch(/@here|```/);
      }
    }),
    { seed: 11 },
  );
});
