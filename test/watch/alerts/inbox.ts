import { withDefaults } from '../../../lib/config/config';
import { decideHealth, openNotices } from '../../../lib/watch/alerts/health';
import { parseHealthEvent } from '../../../lib/watch/alerts/health-event';
import { ACCOUNT, START } from './timeline';

export const entity = (name, status = 'PENDING') => ({
  entityValue: `arn:aws:eks:eu-west-1:${ACCOUNT}:cluster/${name}`,
  status,
});
export const event = (clusters, detail = {}, envelope = {}) => ({
  account: ACCOUNT,
  region: 'eu-west-1',
  detail: {
    eventArn: 'arn:aws:health:eu-west-1::event/EKS/AWS_EKS_PLANNED_LIFECYCLE_EVENT/1',
    eventTypeCode: 'AWS_EKS_PLANNED_LIFECYCLE_EVENT',
    communicationId: `first-${detail.page ?? 1}`,
    startTime: 'Wed, 2 Dec 2026 00:00:00 GMT',
    lastUpdatedTime: 'Mon, 20 Jul 2026 10:00:00 GMT',
    statusCode: 'upcoming',
    eventRegion: 'eu-west-1',
    affectedAccount: ACCOUNT,
    affectedEntities: clusters.map((name) => (typeof name === 'string' ? entity(name) : name)),
    page: '1',
    totalPages: '1',
    ...detail,
  },
  ...envelope,
});
export const later = (page = 1) => ({
  communicationId: `second-${page}`,
  lastUpdatedTime: 'Mon, 27 Jul 2026 10:00:00 GMT',
});
export const paged = (page) => ({ page: String(page), totalPages: '2' });
export const names = ({ notice }) => notice.clusters.map(({ cluster }) => cluster).join();

export function inbox(settings = {}, clusterTags = {}) {
  const box = {
    now: START,
    state: undefined,
    settings,
    clusterTags,
    channels: undefined,
    accountNames: undefined,
    lastScan: undefined,
    /** With no event, the 15-minute tick. */
    take(received = undefined) {
      const context = {
        config: withDefaults(box.settings),
        account: ACCOUNT,
        now: box.now,
        clusterTags: box.clusterTags,
        channels: box.channels,
        lastScan: box.lastScan,
        names: new Map<string, string>(Object.entries(box.accountNames ?? {})),
        regions: box.settings.regions ?? ['eu-west-1'],
      };
      const decision = decideHealth(box.state, received && parseHealthEvent(received, ACCOUNT), context);
      const { state, alerts } = JSON.parse(JSON.stringify(decision));
      box.state = state;
      return alerts;
    },
    recalled(route, now = box.now) {
      return openNotices(box.state, route, { ...box, config: withDefaults(box.settings), account: ACCOUNT, now });
    },
    after(time) {
      box.now = new Date(box.now.getTime() + time);
      return box;
    },
  };
  return box;
}

export const said = (alerts) => alerts.map((alert) => `${alert.route} ${alert.change} ${names(alert)}`.trim());
