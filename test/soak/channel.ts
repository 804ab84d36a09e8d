import { DAY, HOUR } from '../../lib/model/time';

const RESOLUTIONS = ['patched', 'cleared', 'removed'];

const GROUP_LINES = [
  [/^✅.*patched after/u, 'patched'],
  [/no longer overdue/, 'cleared'],
  [/removed: gone/, 'removed'],
  [/^🔴.*no more patches/u, 'end-of-life'],
  [/^🔴/u, 'critical'],
  [/^🟠/u, 'warning'],
];

/** What a reader learns from one Slack message. A digest repeats what is open, so only its resolutions must be news. */
function statementsIn({ text, at }) {
  const [headline, ...lines] = text.split('\n');
  const release = /New EKS node image: (.*?)\*/.exec(headline);
  if (release) return [{ subject: release[1], what: 'released', at, undated: true }];
  const made = /(\S+) (\d\d:\d\d) UTC/.exec(lines.at(-1) ?? '');
  if (!made) return [];
  const stamp = { at: new Date(`${made[1]}T${made[2]}Z`), digest: /First scan|Weekly digest/.test(headline) };
  return lines.flatMap((line) => {
    const gap =
      /^(❔ \*Coverage lost:\*|❔ Not checked:|✅ Checked again:) ([a-z]+-[a-z]+-\d)( · .*ListClusters.*)?$/u.exec(
        line,
      );
    if (gap) return { subject: gap[2], what: gap[1].includes('again') ? 'regained' : 'lost', ...stamp };
    const what = GROUP_LINES.find(([pattern]) => pattern.test(line))?.[1];
    return (what ? (line.match(/\bc\d\d \/ \w+/g) ?? []) : []).map((subject) => ({ subject, what, ...stamp }));
  });
}

/** Compares what reached Slack with the expectation. `cutOff` lists the payloads whose post or record was cut off. */
export function judgeChannel({ messages, expected, cutOff, start, days }) {
  const copies = new Map();
  for (const message of messages) {
    const payload = JSON.stringify(message.payload);
    copies.set(payload, [...(copies.get(payload) ?? []), message]);
  }
  let [repeats, allowedDuplicates] = [0, 0];
  for (const [payload, same] of copies) {
    // An alarm that fires twice reads the same both times.
    if (same[0].text.includes('patchwatch needs attention')) continue;
    const allowed = Math.min(same.length - 1, cutOff.filter((cut) => cut === payload).length);
    allowedDuplicates += allowed;
    repeats += same.length - 1 - allowed;
  }

  const unmatched = [...copies.values()].flatMap(([first]) => statementsIn(first)).sort((a, b) => b.at - a.at);
  const lost = expected.filter(({ subject, what, from, by, optional }) => {
    const index = unmatched.findIndex(
      (said) =>
        said.subject === subject &&
        said.what === what &&
        said.at >= from - HOUR &&
        // A release's message shows no time, so its time is that of its delivery, which an outage can delay.
        said.at <= by.getTime() + (said.undated ? 5 * DAY : HOUR),
    );
    if (index >= 0) unmatched.splice(index, 1);
    return index < 0 && !optional;
  });
  const falselyResolved = unmatched.filter(({ what }) => RESOLUTIONS.includes(what));
  const repeated = unmatched.filter(({ what, digest }) => !digest && !RESOLUTIONS.includes(what));

  const weeks = Array.from({ length: Math.ceil(days / 7) + 1 }, (_, week) =>
    messages.filter(({ at }) => Math.floor((at - start) / (7 * DAY)) === week),
  );
  return {
    faults: { lost, falselyResolved, repeated },
    figures: {
      expected: expected.length,
      lost: lost.length,
      falselyResolved: falselyResolved.length,
      duplicates: repeats + repeated.length,
      allowedDuplicates,
      messagesPerWeek: Number(((messages.length * 7) / days).toFixed(1)),
      busiestWeek: Math.max(...weeks.map((week) => week.length)),
    },
  };
}
