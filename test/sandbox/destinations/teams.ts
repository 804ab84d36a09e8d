import { SECOND } from '../../../lib/model/time';
import type { Json } from '../cloud/state';
import type { Request } from '../server';
import { Double, type Host } from './double';

export interface TeamsMessage {
  route: string;
  at: Date;
  card: Json;
  /** All the text of the card. */
  text: string;
}

function textOf(node: Json): string {
  if (typeof node !== 'object' || node === null) return '';
  if (node.inlines) return node.inlines.map((run: Json) => run.text ?? run).join('');
  return [node.title, node.text, node.value, ...Object.values(node).map(textOf)].filter(Boolean).join('\n');
}

/** Workflows webhooks. Like the real ones they answer 202 to any JSON, and a bad card fails later and unseen. */
export class Teams extends Double<TeamsMessage> {
  /** What only the flow's run history would show. */
  readonly failedRuns: { route: string; reason: string }[] = [];

  constructor(host: Host) {
    super(host, 'teams:Post', '/powerautomate/');
  }

  url(route: string) {
    const workflow = `${this.path}automations/direct/workflows/${encodeURIComponent(route)}`;
    return `${this.host.url()}${workflow}/triggers/manual/paths/invoke?api-version=1&sig=${this.token(route)}`;
  }

  stored(route: string) {
    return [this.url(route)];
  }

  protected routeOf({ url }: Request) {
    return decodeURIComponent(url.pathname.split('/')[5] ?? '');
  }

  protected turnAway({ url, headers }: Request, route: string) {
    const isKnown = url.searchParams.get('sig') === this.token(route) && !headers.authorization;
    return isKnown ? undefined : { status: 401, body: `{"error":{"code":"AuthorizationFailed","url":"${url}"}}` };
  }

  protected accept({ body }: Request, route: string, at: Date) {
    const { type, attachments: [{ contentType, content: card }] = [{}] } = JSON.parse(body.toString());
    const recent = this.messages.filter((sent) => sent.route === route && +at - +sent.at < 300 * SECOND);
    const [reason] = [
      (type !== 'message' || contentType !== 'application/vnd.microsoft.card.adaptive') && 'envelope',
      (card?.type !== 'AdaptiveCard' || !/^1\.[0-4]$/.test(card.version)) && 'version',
      body.length > 28_000 && 'size',
      recent.length >= 25 && 'rate',
    ].filter(Boolean);
    if (reason) this.failedRuns.push({ route, reason });
    else this.messages.push({ route, at, card, text: textOf(card) });
    return { status: 202, body: '' };
  }
}
