import { post } from '../../../../lib/watch/delivery/slack/transport';
import { parseWebhookUrl } from '../../../../lib/watch/delivery/slack/webhook-url';
import { serve } from '../../../sandbox/server';

describe('a stored webhook', () => {
  const url = 'https://hooks.slack.com/services/T0/B0/s3cret';

  test.each([
    url,
    `"${url}"`,
    `'${url}'\n`,
    `  ${url}\r\n`,
    `\ufeff${url}`,
    `“${url}”`,
    `<${url}>`,
    `${url}\\n`,
    `{"url":"${url}"}`,
  ])('works as %j', (stored) => expect(parseWebhookUrl(stored)).toEqual({ value: url }));

  test.each([
    ['', 'empty'],
    ['xoxb-1-s3cret', 'API token'],
    ['https://hooks.slack.com/triggers/T0/1/s3cret', 'Workflow Builder'],
    ['hooks.slack.com/services/T0/B0/s3cret', 'not an incoming-webhook URL'],
    [url.replace('https', 'http'), 'not an incoming-webhook URL'],
    [url.replace('//', '//me:pw@'), 'not an incoming-webhook URL'],
    [url.replace('.com', '.com.example.com'), 'not an incoming-webhook URL'],
    [`${url}\n${url}`, 'not an incoming-webhook URL'],
  ])('%j is named for what it is, and never quoted', (stored, problem) => {
    expect(parseWebhookUrl(stored)).toEqual({ problem: expect.stringContaining(problem) });
    expect(JSON.stringify(parseWebhookUrl(stored))).not.toContain('s3cret');
  });
});

describe('a post', () => {
  const message = { text: 'hello', blocks: [] };

  test.each([
    [{ status: 200, body: 'ok' }, { outcome: 'sent' }],
    [
      { status: 200, body: '<html>Sign in</html>' },
      { outcome: 'retry', cause: 'a web page answered in place of Slack' },
    ],
    [
      { status: 429, body: '', headers: { 'retry-after': '17' } },
      { outcome: 'retry', cause: 'Slack answered 429', after: 17_000 },
    ],
    [
      { status: 429, body: '' },
      { outcome: 'retry', cause: 'Slack answered 429', after: 30_000 },
    ],
    [
      { status: 500, body: 'rollup_error' },
      { outcome: 'retry', cause: 'Slack answered 500 rollup_error' },
    ],
    [
      { status: 410, body: 'channel_is_archived' },
      { outcome: 'refused', cause: 'Slack answered 410 channel_is_archived' },
    ],
    [
      { status: 404, body: 'Cannot POST /services/s3cret' },
      { outcome: 'refused', cause: 'Slack answered 404' },
    ],
    [
      { status: 302, body: '', headers: { location: '/elsewhere' } },
      { outcome: 'refused', cause: 'Slack answered 302' },
    ],
  ])('answered by %j is %j', async (reply, result) => {
    const server = await serve({ unsigned: () => ({ action: 'slack:Post', resources: [], run: () => reply }) });
    const outcome = await post(`${server.url}/services/s3cret`, message);
    await server.close();
    expect(outcome).toEqual(result);
    expect(server.calls).toHaveLength(1);
  });

  test('that reaches nobody is retried, with no URL in its cause', async () => {
    const server = await serve({});
    await server.close();
    const cause = 'Slack could not be reached, or did not answer in time';
    expect(await post(`${server.url}/services/s3cret`, message)).toEqual({ outcome: 'retry', cause });
  });
});
