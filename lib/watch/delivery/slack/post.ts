import { IncomingWebhook } from '@slack/webhook';
import { HOUR, SECOND } from '../../../model/time';
import type { SlackMessage } from './mrkdwn';

export const POST_TIMEOUT = 10 * SECOND;

export type PostResult =
  | { readonly outcome: 'sent' }
  /** Worth another try, not sooner than `after` milliseconds if Slack said so. */
  | { readonly outcome: 'retry'; readonly cause: string; readonly after?: number }
  /** No retry will help until a person acts. */
  | { readonly outcome: 'refused'; readonly cause: string };

function retryAfter(header: string | null): number {
  const wait = /^\d+$/.test(header ?? '') ? Number(header) * SECOND : Date.parse(header ?? '') - Date.now();
  return Number.isNaN(wait) ? 30 * SECOND : Math.min(Math.max(wait, SECOND), HOUR);
}

/** Posts once. A cause is built from the status and Slack's error word alone: library errors can hold the URL. */
export async function post(url: string, message: SlackMessage): Promise<PostResult> {
  let answer: { status: number; retryAfter: string | null; body: string } | undefined;
  const webhook = new IncomingWebhook(url, {
    timeout: POST_TIMEOUT,
    // The library's errors leave out the headers, and with them Retry-After.
    fetch: async (input, init) => {
      const response = await fetch(input, { ...init, redirect: 'manual' });
      answer = { status: response.status, retryAfter: response.headers.get('retry-after'), body: '' };
      answer.body = await response.clone().text();
      return response;
    },
  });
  await webhook.send({ ...message, unfurl_links: false, unfurl_media: false }).catch(() => undefined);

  if (!answer) return { outcome: 'retry', cause: 'Slack could not be reached, or did not answer in time' };
  const { status, body } = answer;
  if (status >= 200 && status < 300) {
    return /^\s*</.test(body)
      ? { outcome: 'retry', cause: 'a web page answered in place of Slack' }
      : { outcome: 'sent' };
  }
  const cause = `Slack answered ${status}${/^[a-z_]{1,60}$/.test(body) ? ` ${body}` : ''}`;
  if (status === 429) return { outcome: 'retry', cause, after: retryAfter(answer.retryAfter) };
  return { outcome: status >= 500 || status === 408 ? 'retry' : 'refused', cause };
}
