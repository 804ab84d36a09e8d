import { isLoopback, unwrap, urlIn, type Parsed, type StoredValue } from '../stored-value';

const SLACK_HOSTS = ['hooks.slack.com', 'hooks.slack-gov.com'];

export function parseWebhookUrl(stored: string): Parsed {
  const value = unwrap(stored);
  if (value === '') return { problem: 'it is empty' };
  if (/^xox[a-z]-/.test(value)) return { problem: 'it is a Slack API token, not an incoming-webhook URL' };
  const url = urlIn(value);
  if (!url) return { problem: 'it is not an incoming-webhook URL' };
  if (/^\/(triggers|workflows)\//.test(url.pathname)) {
    return { problem: 'it is a Workflow Builder URL, not an incoming-webhook URL' };
  }
  const atSlack = url.protocol === 'https:' && SLACK_HOSTS.includes(url.host) && /^\/services\/./.test(url.pathname);
  if ((atSlack || isLoopback(url)) && url.username === '' && url.password === '') return { value: url.href };
  return { problem: 'it is not an incoming-webhook URL, which is at hooks.slack.com under /services/' };
}

export const INCOMING_WEBHOOK: StoredValue = {
  what: 'an incoming-webhook URL',
  paste: "the URL of the channel's incoming webhook",
  parse: parseWebhookUrl,
};
