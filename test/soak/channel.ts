import { groupBy } from '../../lib/model/collections';
import { DAY, HOUR } from '../../lib/model/time';
import { MAILING_LIST } from './forms';
import { judgePager } from './pager';
import { statementsIn } from './statements';

const RESOLUTIONS = ['patched', 'cleared', 'removed'];

/** All that reached people, but for pages. Two copies of a message have the same `content`. */
export function messagesOf({ slack, teams, webhooks, emails }) {
  return [
    ...slack.messages.map((message) => ({ ...message, content: JSON.stringify(message.payload) })),
    ...teams.messages.map((message) => ({ ...message, content: JSON.stringify(message.card) })),
    ...webhooks.messages.map(({ route, at, body, payload }) => ({
      route,
      at,
      text: '',
      alert: payload,
      content: body,
    })),
    ...emails
      .filter(({ to }) => to === MAILING_LIST)
      .map(({ at, body }) => ({ route: 'mail', at, text: body, content: body })),
  ];
}

/** The same `content`, from the request that posts a message. */
export function contentOf(action, body) {
  if (action === 'teams:Post') return JSON.stringify(JSON.parse(body).attachments[0].content);
  return action === 'sns:Publish' ? new URLSearchParams(body).get('Message') : body;
}

/**
 * Compares what reached each route with the expectation. `cutOff` lists the contents whose post or record was cut off.
 * A digest repeats what is open, so only its resolutions must be news.
 */
export function judgeChannel({ messages, expected, incidents, spells, cutOff, start, days }) {
  const copies = groupBy(messages, ({ content }) => content);
  let [repeats, allowedDuplicates] = [0, 0];
  for (const [content, same] of copies) {
    // An alarm that fires twice reads the same both times.
    if (same[0].text.includes('patchwatch needs attention')) continue;
    const allowed = Math.min(same.length - 1, cutOff.filter((cut) => cut === content).length);
    allowedDuplicates += allowed;
    repeats += same.length - 1 - allowed;
  }

  const unmatched = [...copies.values()].flatMap(([first]) => statementsIn(first)).sort((a, b) => b.at - a.at);
  /** Whether an alert is still unheard once the statement that tells of `subject`, if any, has been taken. */
  const lacks = ({ route, what, from, by }, subject) => {
    const index = unmatched.findIndex(
      (said) =>
        said.route === route &&
        said.subject === subject &&
        said.what === what &&
        said.at >= from - HOUR &&
        // A release's message shows no time, so its time is that of its delivery, which an outage can delay.
        said.at <= by.getTime() + (said.undated ? 5 * DAY : HOUR),
    );
    if (index >= 0) unmatched.splice(index, 1);
    return index < 0;
  };
  // A long line counts its last groups without naming them.
  const unheard = expected.filter((alert) => lacks(alert, alert.subject)).filter((alert) => lacks(alert, undefined));
  const pager = judgePager({ incidents, spells });
  const lost = [...unheard.filter(({ optional }) => !optional), ...pager.lost];
  const falselyResolved = [...unmatched.filter(({ what }) => RESOLUTIONS.includes(what)), ...pager.falselyResolved];
  const repeated = [
    ...unmatched.filter(({ what, digest }) => !digest && !RESOLUTIONS.includes(what)),
    ...pager.repeated,
  ];

  const most = (keyOf) => Math.max(...[...groupBy(messages, keyOf).values()].map(({ length }) => length));
  return {
    faults: { lost, falselyResolved, repeated },
    figures: {
      expected: expected.length + spells.length + spells.filter(({ to }) => to).length,
      lost: lost.length,
      falselyResolved: falselyResolved.length,
      duplicates: repeats + repeated.length,
      allowedDuplicates,
      messagesPerWeek: Number(((most(({ route }) => route) * 7) / days).toFixed(1)),
      busiestWeek: most(({ route, at }) => `${route} ${Math.floor((at - start) / (7 * DAY))}`),
      pages: incidents.length,
    },
  };
}
