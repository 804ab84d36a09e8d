/** Which findings page. */
import { routesFor } from '../../config/match';
import { isFlawFinding, type Alert } from '../../model/alert';
import { memo } from '../../model/collections';
import { locationId, worstFirst, type Finding } from '../../model/finding';
import type { IncidentText } from '../../model/incident';
import { amiBehind } from '../../scan/checks/ami-behind';
import { compose, type Setting } from './compose';
import type { OpenFinding } from './findings';
import { withIncidents } from './incident-alerts';
import { findingTexts } from './incident-text';
import { trackIncidents, type Services, type Subject } from './incidents';

interface FindingSubject extends Subject {
  readonly finding: Finding;
}

function marksOf({ finding, toldFlaws }: OpenFinding): string[] {
  const { named = [], exploited = [] } = toldFlaws ?? {};
  return [
    ...(finding.severity === 'critical' ? ['critical'] : []),
    ...named,
    ...exploited.map((id) => `${id} exploited`),
  ];
}

function subjectsOf(routes: readonly string[], held: ReadonlySet<string>, setting: Setting): FindingSubject[] {
  const { config, open, sight } = setting;
  const announced = open.filter((item) => item.announced).sort((a, b) => worstFirst(a.finding, b.finding));
  const isDue = memo(
    ({ finding, absentSince, clearing }: OpenFinding) =>
      !absentSince && !clearing && routesFor(config, finding).some((route) => routes.includes(route)),
  );
  const exposed = new Map(
    announced
      .filter((item) => isFlawFinding(item.finding) && (held.has(item.finding.id) || isDue(item)))
      .map(({ finding }) => [locationId(finding), finding]),
  );
  const confirmed = new Set(sight.report.findings);
  // One update ends a pool's flaws and its lag, so the lag pages only once it is seen to have outlived them.
  const waits = (finding: Finding): boolean => {
    if (finding.check !== amiBehind.id) return false;
    const flaw = exposed.get(locationId(finding));
    return !confirmed.has(finding) || (flaw !== undefined && flaw.current === finding.current);
  };
  return announced.map((item) => {
    const { finding } = item;
    const pages = isDue(item) && !waits(finding);
    return { id: finding.id, finding, pages, causes: finding.cves ?? [], marks: marksOf(item) };
  });
}

/** Adds to a scan's alerts the events that bring each PagerDuty service into line with the open findings. */
export function pageFindings(
  before: Services | undefined,
  heirs: ReadonlyMap<string, string>,
  alerts: readonly Alert[],
  setting: Setting,
): { services: Services | undefined; alerts: Alert[] } {
  let texts: ReturnType<typeof findingTexts> | undefined;
  const { services, news } = trackIncidents<FindingSubject>(
    before,
    {
      heirs,
      subjectsFor: (routes, held) => subjectsOf(routes, held, setting),
      describe(members, flaw): IncidentText {
        texts ??= findingTexts(setting);
        const findings = members.map(({ finding }) => finding);
        return flaw === undefined ? texts.ofFinding(members[0].finding) : texts.ofFlaw(flaw, findings);
      },
    },
    setting,
  );
  const blank = (route: string): Alert => compose({ route, digest: undefined, findings: [], gaps: [] }, setting);
  return { services, alerts: withIncidents(alerts, news, blank) };
}
