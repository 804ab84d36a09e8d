/** Which AWS Health notices page. */
import type { Alert, HealthNotice } from '../../model/alert';
import { worstSeverity } from '../../model/severity';
import type { Decision } from './decision';
import { healthAlert, noticeFor, severityOf, toldNow, type NoticeContext, type TrackedNotice } from './health-notice';
import { withIncidents } from './incident-alerts';
import { accountLabels, noticeText } from './incident-text';
import { trackIncidents, type Source, type Subject } from './incidents';
import { shortNotice } from './shorten';

type Reviewed = Decision<TrackedNotice> & { readonly key: string };

interface NoticeSubject extends Subject {
  readonly notice: HealthNotice;
}

/** A notice has an incident from when one of these routes hears it open until it ends for them, or is snoozed. */
function subjectOf({ key, state }: Reviewed, routes: readonly string[], context: NoticeContext): NoticeSubject[] {
  const told = toldNow(state, context);
  const open = routes.flatMap((route) => told.get(route) ?? []).filter(({ status }) => status !== 'closed');
  const clusters = open.flatMap((last) => last.clusters);
  const notice = noticeFor(state.notice, clusters, context.now);
  const severity = severityOf(notice);
  if (open.length === 0 || severity === 'info') return [];
  const marks = [severity, open[0]?.deadline ?? '', ...clusters.map((cluster) => `${notice.account}/${cluster}`)];
  return [{ id: key, notice, pages: true, causes: [notice.eventArn], marks }];
}

/** Adds the events of incidents to what was decided about one event, in all the accounts that got it. */
export function pageNotices(
  before: readonly [TrackedNotice, ...TrackedNotice[]],
  reviewed: readonly Reviewed[],
  context: NoticeContext,
): Decision<(readonly [string, TrackedNotice])[]> {
  const label = accountLabels(context, context.names);
  const source: Source<NoticeSubject> = {
    subjectsFor: (routes) => reviewed.flatMap((item) => subjectOf(item, routes, context)),
    describe([first, ...others]) {
      const notices = [first.notice, ...others.map(({ notice }) => notice)] as const;
      return noticeText(notices, worstSeverity(notices.map(severityOf)), label);
    },
  };
  const { services, news } = trackIncidents(before.find((tracked) => tracked.services)?.services, source, context);
  const blank = (route: string): Alert => {
    const notice = shortNotice(noticeFor((reviewed[0]?.state ?? before[0]).notice, [], context.now));
    return healthAlert(notice, 'updated', route, [notice.eventArn], context);
  };
  const alerts = reviewed.flatMap((item) => item.alerts);
  return {
    state: reviewed.map(({ key, state }, index) => [key, { ...state, services: index === 0 ? services : undefined }]),
    alerts: withIncidents(alerts, news, blank),
  };
}
