/** A watch is a log and redraws nothing, so a terminal, a pipe and a file all keep its history. */
import { unique } from '../../model/collections';
import { formatDuration } from '../../text/durations';
import { renderJson } from '../../text/json';
import { plural } from '../../text/prose';
import { page, paragraph, type Screen } from '../../text/terminal';
import { verdictOf, type Hold } from '../result';
import { longest, remaining, type Ending, type WaitingPod, type Watch, type WatchedNode } from '../watch';
import { holdJson, podJson } from './json';
import { causeLines, drainedBy, holdBlocks, TONES } from './table';

const indent = 10;
const MOST_PODS = 10;

interface WatchFormat {
  /** Empty when only time has passed. */
  readonly change: (before: Watch | undefined, watch: Watch, now: Date, screen: Screen) => string;
  readonly end: (watch: Watch, ending: Ending, now: Date, screen: Screen) => string;
}

/** A risk, such as a local volume, outranks a spent budget but is not what keeps the pod on its node. */
function whyOf({ pod, state }: WaitingPod): string {
  if (state === 'waiting' && pod.terminating && pod.verdict !== 'blocked') return 'stopping';
  const holder = pod.causes.find((cause) => verdictOf(cause) !== 'at-risk' || cause.cause === 'forced-termination');
  if (holder) return `${holder.cause}: ${holder.brief}`;
  return state === 'waiting' ? 'free to go, not yet evicted' : 'nothing held it';
}

function stateOf({ name, cordoned, expired, pods }: WatchedNode): string {
  const states = pods.map(({ pod }) => [
    pod.namespace,
    pod.name,
    pod.terminating,
    pod.causes.map(({ brief }) => brief),
  ]);
  return JSON.stringify([name, cordoned, Boolean(expired), states]);
}

function changes(before: Watch | undefined, { nodes }: Watch): { changed: WatchedNode[]; gone: string[] } {
  const known = new Set(before?.nodes.map(stateOf));
  const names = new Set(nodes.map(({ name }) => name));
  return {
    changed: nodes.filter((node) => !known.has(stateOf(node))),
    gone: (before?.nodes ?? []).map(({ name }) => name).filter((name) => !names.has(name)),
  };
}

function keyOf({ kind, name, causes }: Hold): string {
  return JSON.stringify([kind, name, causes.map(({ brief }) => brief)]);
}

/** The holds of one look that the other does not have. */
function holdsBeyond(watch: Watch | undefined, other: Watch | undefined): Hold[] {
  const known = new Set(other?.holds.map(keyOf));
  return watch?.holds.filter((hold) => !known.has(keyOf(hold))) ?? [];
}

function waitingLines(screen: Screen, entry: WaitingPod, fate = ''): string[] {
  const { pod, since, until } = entry;
  const label = { text: `  ${formatDuration(until - since)}`, tone: TONES[pod.verdict] };
  return paragraph(screen, [`${pod.namespace}/${pod.name}`, fate, whyOf(entry)].filter(Boolean).join(' · '), {
    indent,
    label,
  });
}

export function statusLine(watch: Watch): string {
  if (!watch.begun) return 'Waiting for a cordon. Ctrl-C stops.';
  const pods = watch.nodes.flatMap((node) => node.pods);
  const most = pods.reduce((highest, { since, until }) => Math.max(highest, until - since), 0);
  const held = pods.length > 0 ? `, for up to ${formatDuration(most)}` : '';
  return `${plural(pods.length, 'pod')} left on ${plural(watch.nodes.length, 'node')}${held}. Ctrl-C stops.`;
}

const ENDINGS: Readonly<Record<Ending, string>> = {
  drained: 'The drain is done.',
  abandoned: 'The drain was given up: its nodes are no longer cordoned.',
  interrupted: 'Stopped watching.',
  lost: 'Stopped watching: the cluster no longer answers.',
};

const table: WatchFormat = {
  change(before, watch, now, screen) {
    const label = { text: `${now.toISOString().slice(11, 19)}Z`, tone: 'faint' } as const;
    const line = (text: string): string[] => paragraph(screen, text, { indent, label, tone: 'strong' });
    const { changed, gone } = changes(before, watch);
    const advised = new Set(
      before?.nodes.flatMap(({ pods }) =>
        pods.flatMap(({ pod }) => pod.causes.map(({ brief }) => pod.workload + brief)),
      ),
    );
    // What will not pass by itself gets its fix, the first time that it is seen.
    const advice = ({ pod }: WaitingPod): string[] => {
      const [worst] = pod.causes;
      if (!worst || pod.verdict === 'clear' || pod.verdict === 'slow' || advised.has(pod.workload + worst.brief))
        return [];
      advised.add(pod.workload + worst.brief);
      return causeLines(screen, [worst], indent + 2);
    };
    return page([
      [
        ...(before ? [] : line(`Watching nodes ${drainedBy(watch.drainers)}`)),
        ...(!before && !watch.begun ? line('No node is cordoned yet. Waiting for a drain to begin.') : []),
        ...holdsBeyond(before, watch)
          .filter(({ kind, name }) => !watch.holds.some((hold) => hold.kind === kind && hold.name === name))
          .flatMap(({ kind, name }) => line(`${kind} ${name} is no longer held`)),
        ...holdBlocks(screen, holdsBeyond(watch, before), indent).flatMap(({ lines }) => lines),
        ...gone.flatMap((name) => line(`${name} is gone or no longer cordoned`)),
        ...changed.flatMap(({ name, cordoned, expired, pods }) => [
          ...line(`${name} · ${cordoned ? 'cordoned' : 'not cordoned'} · ${plural(pods.length, 'pod')} left`),
          ...(expired ? paragraph(screen, expired, { indent, tone: 'warning' }) : []),
          ...pods.slice(0, MOST_PODS).flatMap((entry) => [...waitingLines(screen, entry), ...advice(entry)]),
          ...(pods.length > MOST_PODS
            ? paragraph(screen, `and ${pods.length - MOST_PODS} more`, { indent, tone: 'faint' })
            : []),
        ]),
      ],
    ]);
  },
  end(watch, ending, _, screen) {
    const left = remaining(watch).length;
    const held = unique(watch.holds.flatMap(({ nodes }) => nodes)).length;
    const verdict = [
      ENDINGS[ending],
      left > 0 && `${plural(left, 'pod')} did not leave.`,
      held > 0 && `Karpenter is held off ${plural(held, 'node')}.`,
    ]
      .filter(Boolean)
      .join(' ');
    const rows = longest(watch).flatMap((entry) =>
      waitingLines(screen, entry, `${entry.state === 'left' ? 'left' : 'still on'} ${entry.pod.node}`),
    );
    return `\n${page([
      paragraph(screen, verdict, { tone: ending === 'drained' ? 'good' : 'warning' }),
      rows.length > 0 ? [...paragraph(screen, 'Held out longest:', { tone: 'strong' }), ...rows] : [],
    ])}`;
  },
};

function waitingJson({ pod, since, until, state }: WaitingPod): object {
  return { ...podJson(pod), state, seconds: Math.round((until - since) / 1000) };
}

function eventLine(event: string, now: Date, fields: object): string {
  return `${renderJson({ schemaVersion: 1, event, at: now.toISOString(), ...fields }).replace(/\n */g, '')}\n`;
}

const json: WatchFormat = {
  change(before, watch, now) {
    const { changed, gone } = changes(before, watch);
    const moved = [changed, gone, holdsBeyond(watch, before), holdsBeyond(before, watch)];
    if (before && moved.every(({ length }) => length === 0)) return '';
    return eventLine('progress', now, {
      drainers: watch.drainers,
      holds: watch.holds.map(holdJson),
      nodes: watch.nodes.map((node) => ({ ...node, pods: node.pods.map(waitingJson) })),
    });
  },
  end: (watch, ending, now) =>
    eventLine('end', now, { ending, remaining: remaining(watch).length, longest: longest(watch).map(waitingJson) }),
};

export const WATCH_FORMATS = { table, json };
