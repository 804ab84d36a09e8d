/** Progress is a log that redraws nothing, so a terminal and a CI job keep the same history. */
import { MINUTE } from '../../../model/time';
import { formatDuration } from '../../../text/durations';
import { page, paragraph, type Screen } from '../../../text/terminal';
import type { PlanStep } from '../../plan-file';
import { haltsTheWave, type Event } from '../outcome';
import { fullName, LABELS, remarkLines, shortName, wordOutcome } from './phrases';

const indent = 10;
/** Some CI systems end a job that has printed nothing for ten minutes. */
const LONGEST_SILENCE = 5 * MINUTE;

export interface Log {
  /** The lines to print for an event, which may be none. */
  add(step: PlanStep, event: Event, now: Date): string;
  /** One line on everything that is under way. */
  status(): string;
}

function textOf(step: PlanStep, event: Exclude<Event, { kind: 'ended' }>): string {
  switch (event.kind) {
    case 'checking':
      return 'checking the drain and the room for new nodes';
    case 'following':
      return event.ours
        ? `updating to ${step.to} · update ${event.updateId}`
        : `following update ${event.updateId}, which had already begun`;
    case 'waiting':
      return `waiting for ${event.on}`;
    case 'progress':
      return `${formatDuration(event.elapsed)} · ${event.doing}`;
    case 'note':
      return event.text;
  }
}

export function openLog(steps: readonly PlanStep[], screen: Screen): Log {
  const active = new Map<PlanStep, { printedAt: number; doing?: string; status: string }>();
  const isShared = (step: PlanStep): boolean =>
    steps.some(({ cluster, region }) => cluster === step.cluster && region !== step.region);
  let [ended, halted] = [0, false];

  function linesOf(step: PlanStep, event: Event, now: Date): string[] {
    const label = { text: now.toISOString().slice(11, 19), tone: 'faint' } as const;
    const name = isShared(step) ? fullName(step) : shortName(step);
    if (event.kind !== 'ended') return paragraph(screen, `${name} · ${textOf(step, event)}`, { indent, label });
    const { text, tone } = LABELS[event.outcome.kind];
    const { brief, remarks = [] } = wordOutcome(step, event.outcome);
    const halts = !halted && haltsTheWave(event.outcome);
    halted ||= halts;
    const halt = { text: 'Nothing more will be started. Updates that are running are followed to their end.' };
    const announce = halts && active.size > 0 && event.outcome.kind === 'failed';
    return [
      ...paragraph(screen, [name, text, brief].filter(Boolean).join(' · '), { indent, label, tone }),
      ...remarkLines(screen, announce ? [...remarks, halt] : remarks, indent),
    ];
  }

  return {
    add(step, event, now) {
      const before = active.get(step);
      if (event.kind === 'ended') {
        active.delete(step);
        ended++;
        if (event.outcome.kind === 'not-started') return '';
      } else if (event.kind === 'progress') {
        const silence = now.getTime() - (before?.printedAt ?? 0);
        const isNews = silence >= LONGEST_SILENCE || (before?.doing ?? event.doing) !== event.doing;
        const printedAt = now.getTime() - (isNews ? 0 : silence);
        active.set(step, { printedAt, doing: event.doing, status: formatDuration(event.elapsed) });
        if (!isNews) return '';
      } else {
        const status = event.kind === 'note' && before ? before.status : event.kind;
        active.set(step, { printedAt: now.getTime(), status });
      }
      return page([linesOf(step, event, now)]);
    },
    status() {
      const each = [...active].map(([step, { status }]) => `${shortName(step)} ${status}`);
      return [`${ended} of ${steps.length} ended`, ...each].join(' · ');
    },
  };
}
