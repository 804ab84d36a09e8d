import { DAY, MINUTE } from '../../../model/time';
import { fingerprint } from '../../alerts/decision';
import { serviceOf } from '../../alerts/incidents';
import { environment } from '../../environment';
import type { Destination, PostResult, Turn } from '../destination';
import { postJson, resultOf } from '../http';
import { eventsOf, requestOf } from './events';
import { dueEvents, type DueEvent } from './ledger';
import { routingKey } from './routing-key';
import { planEndOfTest } from './test-incidents';

/** PagerDuty takes about 120 a minute for a key, which others may use too. */
const EVENTS_A_MINUTE = 100;
/** One refused event must not hold back the rest. Several mean that the key is at fault. */
const MOST_REFUSALS = 3;

type Post = (due: DueEvent) => Promise<PostResult>;

/** Posts until the turn or the minute's allowance is used up. `posted` has the times of the past minute's posts. */
async function postEach(due: readonly DueEvent[], post: Post, posted: number[], turn: Turn): Promise<PostResult> {
  const refusals: PostResult[] = [];
  for (const [index, item] of due.entries()) {
    const after = (posted.at(-EVENTS_A_MINUTE) ?? 0) + MINUTE - Date.now();
    if (after > 0 || (index > 0 && turn.timeLeft() <= 0)) {
      const cause = `${due.length - index} events wait for their turn`;
      return { outcome: 'retry', cause, after: Math.max(after, 0), progressed: true };
    }
    await item.enter(false);
    const result = await post(item);
    posted.push(Date.now());
    if (result.outcome === 'sent') await item.enter(true);
    else if (result.outcome === 'retry' || refusals.push(result) === MOST_REFUSALS) return result;
  }
  return refusals[0] ?? { outcome: 'sent' };
}

async function postWithinRate(due: readonly DueEvent[], post: Post, turn: Turn): Promise<PostResult> {
  const key = `pagerduty#${fingerprint(turn.target)}`;
  const stored = await turn.table.read<number[]>(key);
  const posted = stored?.value.filter((time) => time > Date.now() - MINUTE) ?? [];
  try {
    return await postEach(due, post, posted, turn);
  } finally {
    await turn.table.write(key, posted, stored?.revision, new Date(Date.now() + DAY));
  }
}

export const pagerduty: Destination<'pagerduty'> = {
  label: 'PagerDuty',
  stored: routingKey,
  spacing: 0,
  prepare(message, route, config) {
    const { alert, alarm } = message;
    const requests = new Map(eventsOf(message, route, config).map((event) => [event, requestOf(event)]));
    const service = serviceOf(route);
    return async (turn) => {
      const due = await dueEvents(turn.table, service, [...requests.keys()]);
      if (due.length === 0) return { outcome: 'sent' };
      if (alert?.kind === 'test' && !alert.incidents) await planEndOfTest(turn.table, alert, service);
      // Several deployments may watch one cluster, and page one service.
      const deployment = [
        alert?.account ?? alarm?.AWSAccountId ?? '',
        process.env.AWS_REGION ?? '',
        environment('table'),
      ];
      const post: Post = async ({ event }) => {
        const keys = { routing_key: turn.target, dedup_key: `patchwatch-${fingerprint(...deployment, event.key)}` };
        const answer = await postJson(route.endpoint, JSON.stringify({ ...keys, ...requests.get(event) }));
        const result = resultOf('PagerDuty', answer);
        const isPage = result.outcome === 'sent' && /^\s*</.test(answer?.body ?? '');
        return isPage ? { outcome: 'retry', cause: 'A web page answered in place of PagerDuty' } : result;
      };
      return postWithinRate(due, post, turn);
    };
  },
};
