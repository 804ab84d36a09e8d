import * as cards from 'adaptivecards/dist/adaptivecards.js';
import fc from 'fast-check';
import * as slack from '../../../../lib/watch/delivery/slack/render';
import { renderAlarm, renderAlert } from '../../../../lib/watch/delivery/teams/render';
import { overdue, timeline } from '../../alerts/timeline';
import { alarm, alertsWith, digest, everyKind, healthAlert, hostileText, wordsOf } from '../samples';

const nodesOf = (node) => [node, ...(node.body ?? node.items ?? node.inlines ?? []).flatMap(nodesOf)];
const partsOf = (message) => nodesOf(message.attachments[0].content);
const linesOf = (message) => partsOf(message).flatMap(({ inlines }) => inlines?.map(({ text }) => text).join('') ?? []);

function expectValid(message) {
  const context = new cards.SerializationContext(cards.Versions.v1_4);
  const card = new cards.AdaptiveCard();
  card.parse(message.attachments[0].content, context);
  expect(Array.from({ length: context.eventCount }, (_, i) => context.getEventAt(i).message)).toEqual([]);
  expect(card.validateProperties().validationEvents).toEqual([]);
  expect(card.getItemCount()).toBe(message.attachments[0].content.body.length);
  expect(Buffer.byteLength(JSON.stringify(message))).toBeLessThanOrEqual(20_000);
}

test('every alert and alarm is a valid card of version 1.4 that says all that Slack says', () => {
  const pairs = everyKind().map((alert) => [renderAlert(alert), slack.renderAlert(alert)]);
  for (const [message, inSlack] of [...pairs, [renderAlarm(alarm(), 'acme'), slack.renderAlarm(alarm(), 'acme')]]) {
    expectValid(message);
    expect(message).toMatchObject({
      type: 'message',
      attachments: [
        { contentType: 'application/vnd.microsoft.card.adaptive', contentUrl: null, content: { version: '1.4' } },
      ],
    });
    const text = linesOf(message).join('\n');
    expect(wordsOf(inSlack).filter((word) => !text.includes(word))).toEqual([]);
  }
});

test('a link is an action, and a command is whole in a box of its own', () => {
  const parts = partsOf(renderAlert(digest()));
  expect(parts.flatMap(({ text, selectAction }) => (selectAction ? [[text, selectAction.url]] : []))).toEqual([
    ['release notes', 'https://example.com/notes?a=1&b=2'],
    ['full report', 'https://example.com/report'],
  ]);
  expect(parts.find(({ style }) => style === 'emphasis').items[0].inlines).toEqual([
    { type: 'TextRun', fontType: 'Monospace', text: 'aws eks update-nodegroup-version --nodegroup-name api' },
  ]);
});

test('a card counts the findings and the lines that it has no room for', () => {
  const [alert] = timeline().scan(Array.from({ length: 400 }, (_, i) => overdue(`pool-${i}`)));
  const text = linesOf(renderAlert(alert)).join('\n');
  const [named, alike] = [new Set(text.match(/ \/ pool-\d+/g)).size, Number(/ and (\d+) more ·/.exec(text)[1])];
  expect(text).toContain(`…and ${400 - named - alike} more findings`);

  const notice = linesOf(renderAlert(healthAlert({ description: 'a\n'.repeat(500) })));
  expect(notice).toContain('patchwatch scan --region eu-west-1');
  const shown = notice.filter((line) => line === 'a').length;
  expect(notice).toContain(`…and ${500 - shown} more lines, for which a Teams card has no room.`);
});

test("any alert fits, and others' text is never Markdown, a mention or a date to fill in", () => {
  fc.assert(
    fc.property(hostileText, fc.constantFrom(1, 4, 25), (text, pools) => {
      for (const message of [...alertsWith(text, pools).map(renderAlert), renderAlarm(alarm(text), text)]) {
        expectValid(message);
        const parts = partsOf(message);
        const types = new Set(parts.map(({ type }) => type));
        expect(types).toEqual(new Set(['AdaptiveCard', 'Container', 'RichTextBlock', 'TextRun']));
        expect(parts[0].msteams.entities).toBeUndefined();
        expect(parts.map((part) => part.text).join(' ')).not.toMatch(/\{\{DATE|[\p{Cc}\p{Bidi_Control}\u2028]/u);
      }
    }),
    { seed: 15, numRuns: 20 },
  );
});
