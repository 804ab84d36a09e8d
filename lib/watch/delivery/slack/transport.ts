import type { Destination, PostResult } from '../destination';
import { postJson, resultOf } from '../http';
import type { SlackMessage } from './mrkdwn';
import { renderAlarm, renderAlert } from './render';
import { INCOMING_WEBHOOK } from './webhook-url';

/** Posts once. Of the reply, a cause holds at most Slack's one word for the error. */
export async function post(url: string, message: SlackMessage): Promise<PostResult> {
  const answer = await postJson(url, JSON.stringify({ ...message, unfurl_links: false, unfurl_media: false }));
  const result = resultOf('Slack', answer);
  const body = answer?.body ?? '';
  if (result.outcome === 'sent') {
    return /^\s*</.test(body) ? { outcome: 'retry', cause: 'a web page answered in place of Slack' } : result;
  }
  return /^[a-z_]{1,60}$/.test(body) && !url.includes(body) ? { ...result, cause: `${result.cause} ${body}` } : result;
}

export const slack: Destination<'slack'> = {
  label: 'Slack',
  stored: INCOMING_WEBHOOK,
  // Slack takes one message a second. The margin allows for two functions' clocks.
  spacing: 1100,
  prepare({ alert, alarm }, _, { accountName }) {
    const message = alert ? renderAlert(alert) : renderAlarm(alarm, accountName);
    return ({ target }) => post(target, message);
  },
};
