const SLACK_HOSTS = ['hooks.slack.com', 'hooks.slack-gov.com'];
/** For a stand-in during tests. Nothing sent there leaves the machine. */
const LOOPBACK_HOSTS = ['127.0.0.1', 'localhost', '[::1]'];

/** Secrets Manager's console stores a key and a value unless told otherwise. */
function unwrapJson(value: string): string {
  try {
    const urls = Object.values(JSON.parse(value) as object).filter((field) => /^\W*https?:/.test(String(field)));
    return urls.length === 1 ? String(urls[0]) : value;
  } catch {
    return value;
  }
}

/** Reads a stored webhook as people really store it. A problem never quotes the value, which is a secret. */
export function parseWebhookUrl(stored: string): { url: string } | { problem: string } {
  const value = unwrapJson(stored).replace(/^[\s"'“”‘’`<]+|(?:[\s"'“”‘’`>]|\\[rn])+$/g, '');
  if (value === '') return { problem: 'it is empty' };
  if (/^xox[a-z]-/.test(value)) return { problem: 'it is a Slack API token, not an incoming-webhook URL' };
  if (/\s/.test(value) || !URL.canParse(value)) return { problem: 'it is not an incoming-webhook URL' };
  const url = new URL(value);
  if (/^\/(triggers|workflows)\//.test(url.pathname)) {
    return { problem: 'it is a Workflow Builder URL, not an incoming-webhook URL' };
  }
  const atSlack = url.protocol === 'https:' && SLACK_HOSTS.includes(url.host) && /^\/services\/./.test(url.pathname);
  const local = /^https?:$/.test(url.protocol) && LOOPBACK_HOSTS.includes(url.hostname);
  if ((atSlack || local) && url.username === '' && url.password === '') return { url: url.href };
  return { problem: 'it is not an incoming-webhook URL, which is at hooks.slack.com under /services/' };
}
