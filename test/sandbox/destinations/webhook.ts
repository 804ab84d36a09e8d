import { Webhook } from 'standardwebhooks';
import { MINUTE, SECOND } from '../../../lib/model/time';
import type { Json } from '../cloud/state';
import type { Request } from '../server';
import { Double, type Host } from './double';

export interface WebhookMessage {
  route: string;
  at: Date;
  id: string;
  body: string;
  payload: Json;
}

/** Receivers that check what Standard Webhooks tells them to. */
export class Webhooks extends Double<WebhookMessage> {
  constructor(host: Host) {
    super(host, 'webhook:Post', '/receiver/');
  }

  url(route: string) {
    return `${this.host.url()}${this.path}${encodeURIComponent(route)}/${this.token(route)}`;
  }

  secret(route: string) {
    return `whsec_s3cr3tT0ken0${Buffer.from(route.padEnd(24, '.').slice(0, 48)).toString('base64')}`;
  }

  stored(route: string) {
    return [this.url(route), this.secret(route)];
  }

  protected routeOf({ url }: Request) {
    return decodeURIComponent(url.pathname.split('/')[2] ?? '');
  }

  protected turnAway({ url }: Request, route: string) {
    return this.url(route).endsWith(url.pathname) ? undefined : { status: 410, body: `${url} is gone` };
  }

  /** The library's `verify` goes by the real clock, so its `sign` is used. */
  protected accept({ headers, body: bytes }: Request, route: string, at: Date) {
    const [id, body] = [String(headers['webhook-id']), bytes.toString()];
    const signedAt = new Date(Number(headers['webhook-timestamp']) * SECOND);
    const expected = new Webhook(this.secret(route)).sign(id, signedAt, body);
    const isSigned = String(headers['webhook-signature']).split(' ').includes(expected);
    if (!isSigned || id.includes('.') || Math.abs(+at - +signedAt) > 5 * MINUTE) return { status: 401, body: '' };
    this.messages.push({ route, at, id, body, payload: JSON.parse(body) });
    return { status: 204, body: '' };
  }
}
