import type { HealthAlert, HealthNotice } from '../../../model/alert';
import { plural, someOf } from '../../../text/prose';
import { noticeLinks } from '../../alerts/health-link';
import type { Body } from './body';
import { snoozeTerms } from './finding-lines';
import { commandBlock, dotted, line, lines, link, literal, quote, strong, type Line } from './lines';
import { accountIn, inAccount, scanOf, type View } from './view';

function clustersOf(view: View, { account, clusters, clusterCount, region }: HealthNotice, most: number): Line {
  const names = clusters.map((item) =>
    literal(item.region === region ? item.cluster : `${item.cluster} (${item.region})`, 120),
  );
  return dotted(someOf(names, most, clusterCount), accountIn(view, account), literal(region));
}

function deadlineOf({ deadline, daysLeft = 0 }: HealthNotice): string | undefined {
  const left = daysLeft < 0 ? `${plural(-daysLeft, 'day')} ago` : `${plural(daysLeft, 'day')} left`;
  return deadline && `deadline ${literal(deadline)}, ${left}`;
}

/** A notice on one line, for a digest. */
export function noticeLine(view: View, notice: HealthNotice): Line {
  return dotted(
    line`${notice.snoozed ? '💤' : '📅'} AWS Health: ${clustersOf(view, notice, 4)}`,
    literal(notice.versions ?? notice.code, 100),
    deadlineOf(notice),
    notice.snoozed && snoozeTerms(notice.snoozed),
  );
}

export function healthBody(view: View, { notice, change, account }: HealthAlert): Body {
  const open = change !== 'resolved';
  const scan = scanOf(view, notice.account, '--region', notice.region);
  const runIn = view.accountNames ? `, run${inAccount(view, notice.account)}` : '';
  const paragraphs = [
    lines(
      strong(clustersOf(view, notice, 20)),
      dotted(notice.versions && literal(notice.versions), open && deadlineOf(notice)),
      !view.accountNames && notice.account !== account && `In account ${literal(notice.account)}`,
      notice.incomplete && 'Part of this notice never came, so more clusters may be affected.',
    ),
    quote(notice.description, open ? 1200 : 400),
    open && notice.deadline ? lines(`To see what to upgrade, and in which order${runIn}:`, commandBlock(scan)) : [],
  ];
  return {
    sections: paragraphs.map((paragraph) => [paragraph]),
    footer: dotted(literal(notice.code), ...noticeLinks(notice).map((item) => link(item))),
  };
}
