import type { Json } from './cloud/state';
import { Double, type Host } from './destinations/double';
import type { Request } from './server';

export interface SlackMessage {
  /** The route whose webhook received it. */
  route: string;
  at: Date;
  payload: Json;
  /** The text of its blocks, as mrkdwn, or its fallback text when it has none. */
  text: string;
}

/** A little under a second, since a caller cannot know when its request arrives. */
const LEAST_GAP = 950;

const within = (text: Json, limit: number) =>
  typeof text?.text === 'string' && text.text !== '' && text.text.length <= limit;
const some = (items: Json, limit: number) => Array.isArray(items) && items.length > 0 && items.length <= limit;

const VALID_BLOCK: Record<string, (block: Json) => boolean> = {
  divider: () => true,
  header: ({ text }) => within(text, 150) && text.type === 'plain_text',
  context: ({ elements }) => some(elements, 10) && elements.every((element: Json) => within(element, 3000)),
  section: ({ text, fields }) =>
    Boolean(text ?? fields) &&
    (!text || within(text, 3000)) &&
    (!fields || (some(fields, 10) && fields.every((field: Json) => within(field, 2000)))),
  rich_text: ({ elements }) => some(elements, Infinity),
};

/** Why Slack would refuse a payload. */
export function refusal({ text, blocks = [] }: Json) {
  if (!text && blocks.length === 0) return 'no_text';
  if (text?.length > 40_000) return 'msg_too_long';
  if (blocks.length > 50 || !blocks.every((block: Json) => VALID_BLOCK[block.type]?.(block))) return 'invalid_blocks';
  return undefined;
}

function textOf(node: Json): string {
  if (typeof node.text === 'string') return node.text;
  const parts = [node.text ?? [], node.fields ?? [], node.elements ?? []].flat().map(textOf);
  return parts.join(node.type === 'context' ? ' ' : node.type.startsWith('rich_text_') ? '' : '\n');
}

/** Incoming webhooks, one a route. */
export class Slack extends Double<SlackMessage> {
  constructor(host: Host) {
    super(host, 'slack:Post', '/services/');
  }

  url(route = 'default') {
    return `${this.host.url()}${this.path}T0SANDBOX/${encodeURIComponent(route)}/${this.token(route)}`;
  }

  stored(route: string) {
    return [this.url(route)];
  }

  /** Until `recover`. */
  archive(route = 'default') {
    this.fail(410, { route }, 'channel_is_archived');
  }

  protected override errorBody(status: number) {
    return status === 429 ? 'rate_limited' : 'rollup_error';
  }

  protected routeOf({ url }: Request) {
    return decodeURIComponent(url.pathname.split('/')[3] ?? '');
  }

  protected turnAway({ url }: Request, route: string) {
    return this.url(route).endsWith(url.pathname) ? undefined : { status: 404, body: 'no_service' };
  }

  protected accept(request: Request, route: string, at: Date) {
    const last = this.messages.findLast((message) => message.route === route);
    if (last && at.getTime() - last.at.getTime() < LEAST_GAP) return { status: 429, body: 'rate_limited' };
    const payload = JSON.parse(request.body.toString());
    const reason = refusal(payload);
    if (reason) return { status: 400, body: reason };
    this.messages.push({ route, at, payload, text: payload.blocks?.map(textOf).join('\n') ?? payload.text });
    return { status: 200, body: 'ok' };
  }
}
