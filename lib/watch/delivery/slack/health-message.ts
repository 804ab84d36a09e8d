import type { KnownBlock } from '@slack/types';
import type { HealthAlert, HealthNotice } from '../../../model/alert';
import { plural, someOf } from '../../../text/prose';
import { shellCommand } from '../../../text/shell';
import { codeBlock, context, dotted, link, literal, quote, section } from './mrkdwn';

const HEALTH_CONSOLE = 'https://health.aws.amazon.com/health/home#/account/event-log';

function clustersOf({ clusters, clusterCount, region }: HealthNotice, most: number): string {
  const names = clusters.map((item) =>
    literal(item.region === region ? item.cluster : `${item.cluster} (${item.region})`, 120),
  );
  return dotted(someOf(names, most, clusterCount), literal(region));
}

function deadlineOf({ deadline, daysLeft = 0 }: HealthNotice): string | undefined {
  const left = daysLeft < 0 ? `${plural(-daysLeft, 'day')} ago` : `${plural(daysLeft, 'day')} left`;
  return deadline && `deadline ${literal(deadline)}, ${left}`;
}

/** A notice on one line, for a digest. */
export function noticeLine(notice: HealthNotice): string {
  return dotted(
    `📅 AWS Health: ${clustersOf(notice, 4)}`,
    literal(notice.versions ?? notice.code, 100),
    deadlineOf(notice),
  );
}

export function healthBlocks({ notice, change, account }: HealthAlert): KnownBlock[] {
  const open = change !== 'resolved';
  const url = `${HEALTH_CONSOLE}?eventID=${encodeURIComponent(notice.eventArn)}`;
  const description = quote(notice.description, open ? 1200 : 400);
  const scan = shellCommand(['patchwatch', 'scan', '--region', notice.region]);
  return [
    section(
      `*${clustersOf(notice, 20)}*`,
      dotted(notice.versions && literal(notice.versions), open && deadlineOf(notice)),
      notice.account !== account && `In account ${literal(notice.account)}`,
      notice.incomplete && 'Part of this notice never came, so more clusters may be affected.',
    ),
    ...(description ? [section(description)] : []),
    ...(open && notice.deadline ? [section('To see what to upgrade, and in which order:', codeBlock(scan))] : []),
    context(
      dotted(
        literal(notice.code),
        notice.eventArn.startsWith('arn:aws:') && link({ label: 'AWS Health console', url }),
      ),
    ),
  ];
}
