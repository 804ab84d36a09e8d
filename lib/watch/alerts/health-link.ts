import type { HealthNotice } from '../../model/alert';
import type { Link } from '../../model/finding';

const HEALTH_CONSOLE = 'https://health.aws.amazon.com/health/home#/account/event-log';

/** Other partitions have consoles of their own. */
export function noticeLinks({ eventArn }: HealthNotice): Link[] {
  const url = `${HEALTH_CONSOLE}?eventID=${encodeURIComponent(eventArn)}`;
  return eventArn.startsWith('arn:aws:') ? [{ label: 'AWS Health console', url }] : [];
}
