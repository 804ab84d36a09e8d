import { SECOND } from '../../../model/time';
import { fingerprint } from '../../alerts/decision';
import type { Destination, PostResult, Turn } from '../destination';
import { POST_TIMEOUT, postJson, resultOf } from '../http';
import { renderAlarm, renderAlert } from './render';
import { WORKFLOW_URL } from './workflow-url';

/** Teams takes 25 posts in 300 seconds, and answers 202 to more before it drops them. A post may arrive late. */
const MOST_POSTS = 25;
const WINDOW = 300 * SECOND + POST_TIMEOUT;

async function post({ target, table }: Turn, body: string): Promise<PostResult> {
  const key = `teams#${fingerprint(target)}`;
  const now = Date.now();
  const expires = new Date(now + 2 * WINDOW);
  const stored = await table.read<number[]>(key);
  const recent = (stored?.value ?? []).filter((at) => at > now - WINDOW);
  const oldest = recent.at(-MOST_POSTS);
  if (oldest !== undefined) {
    return { outcome: 'retry', cause: 'Teams has had all the posts that it takes', after: oldest + WINDOW - now };
  }
  // Counted first, since a post that gets no answer may have arrived.
  const revision = await table.write(key, [...recent, now], stored?.revision, expires);
  const answer = await postJson(target, body);
  const result = resultOf('Teams', answer);
  if (!answer || result.outcome === 'sent') return result;
  await table.write(key, recent, revision, expires);
  if (answer.status === 429 || answer.status >= 500) return result;
  return {
    outcome: 'refused',
    cause: `${result.cause}. Check that the workflow is on, and that "Anyone" may trigger it`,
  };
}

export const teams: Destination<'teams'> = {
  label: 'Teams',
  stored: WORKFLOW_URL,
  spacing: SECOND / 2,
  prepare({ alert, alarm }, _, { accountName }) {
    const body = JSON.stringify(alert ? renderAlert(alert) : renderAlarm(alarm, accountName));
    return (turn) => post(turn, body);
  },
};
