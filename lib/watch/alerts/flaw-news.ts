/** Which further flaws on an open finding are news. */
import { unique } from '../../model/collections';
import type { Finding } from '../../model/finding';
import type { Flaw, Urgency } from '../../model/flaw';

/** What a channel has heard of a finding's flaws. It only grows, so a list that shrinks in an outage returns as no news. */
export interface ToldFlaws {
  readonly named: readonly string[];
  /** Those that were known to be exploited when they were named. */
  readonly exploited: readonly string[];
}

/** By id. */
export type Flaws = ReadonlyMap<string, Flaw>;

const NOTHING: ToldFlaws = { named: [], exploited: [] };

function is(urgency: Urgency, id: string, flaws: Flaws): boolean {
  return flaws.get(id)?.reasons.includes(urgency) ?? false;
}

/** A further flaw that is only rated Critical is not among them: the update that was already urgent fixes it too. */
export function freshFlaws({ cves = [] }: Finding, told: ToldFlaws | undefined, flaws: Flaws): string[] {
  const { named, exploited } = told ?? NOTHING;
  return cves.filter((id) =>
    is('exploited', id, flaws) ? !exploited.includes(id) : is('watched', id, flaws) && !named.includes(id),
  );
}

export function withTold(
  told: ToldFlaws | undefined,
  ids: readonly string[] | undefined,
  flaws: Flaws,
): ToldFlaws | undefined {
  if (!ids?.length) return told;
  const { named, exploited } = told ?? NOTHING;
  return {
    named: unique([...named, ...ids]),
    exploited: unique([...exploited, ...ids.filter((id) => is('exploited', id, flaws))]),
  };
}

/** The flaws that these findings name. One that a failed feed hides from this scan stays as it was last known. */
export function rememberFlaws(
  findings: readonly Finding[],
  earlier: readonly Flaw[] = [],
  latest: readonly Flaw[] = [],
): Flaws {
  const named = new Set(findings.flatMap(({ cves = [] }) => cves));
  const kept = earlier.filter(({ id }) => named.has(id) && !latest.some((flaw) => flaw.id === id));
  return new Map([...latest, ...kept].map((flaw) => [flaw.id, flaw]));
}
