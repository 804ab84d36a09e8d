import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { HttpResponse, type HttpRequest } from '@smithy/core/protocols';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import type { HttpHandlerOptions } from '@smithy/types';
import { MEGABYTE } from '../model/size';
import { SECOND } from '../model/time';
import { BadReply, CHECK_PROXY, ENDLESS_REPLY, notFromAws } from './bad-reply';
import { proxyAgents } from './proxy';

const CONNECT_WITHIN = 5 * SECOND;
/** The largest real replies, which are pages of instances or images, have a few megabytes. */
const MOST_MEGABYTES = 32;

const WEB_PAGE = /^\s*<(!doctype html|html)/i;
/** Each of AWS's protocols names its error in one of these ways. */
const ERROR_HEADERS = ['x-amzn-errortype', 'x-amz-bucket-region'];
const ERROR_BODY = /"__type"\s*:|"[cC]ode"\s*:\s*"[A-Z][a-z]|<Code>\w|is not authorized to perform/;

/** A reply that has arrived in full. */
export class WholeResponse extends HttpResponse {
  /** Enough to tell what kind of document it is. */
  readonly opening: string;

  constructor(response: HttpResponse, bytes: Buffer) {
    const { statusCode, reason, headers } = response;
    super({ statusCode, reason, headers, body: Readable.from([bytes], { objectMode: false }) });
    this.opening = bytes.toString('utf8', 0, 4096);
  }
}

async function readBody(body: IncomingMessage, milliseconds: number): Promise<Buffer> {
  const timer = setTimeout(() => {
    body.destroy(new BadReply(`timed out in the middle of its reply; ${CHECK_PROXY}`, ENDLESS_REPLY));
  }, milliseconds);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MOST_MEGABYTES * MEGABYTE) {
        throw new BadReply(`got a reply of more than ${MOST_MEGABYTES} MB; ${CHECK_PROXY}`, ENDLESS_REPLY);
      }
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw error instanceof BadReply ? error : new BadReply(`got a reply that was cut off; ${CHECK_PROXY}`);
  } finally {
    clearTimeout(timer);
  }
}

/** The SDK would read a proxy's 403 as a denial, and its 404 as a resource that is gone. A 429 means "slower" from anyone. */
function couldBeAws({ statusCode, headers, opening }: WholeResponse): boolean {
  if (statusCode === 429) return true;
  if (WEB_PAGE.test(opening)) return false;
  return statusCode < 300 || ERROR_HEADERS.some((name) => name in headers) || ERROR_BODY.test(opening);
}

/** Carries every request to AWS. The SDK's own handler stops its clock at the headers, and takes a body of any size. */
export class BoundedHandler extends NodeHttpHandler {
  constructor(private readonly timeout: number) {
    super({ connectionTimeout: CONNECT_WITHIN, throwOnRequestTimeout: true, ...proxyAgents() });
  }

  override async handle(request: HttpRequest, options: HttpHandlerOptions = {}): Promise<{ response: HttpResponse }> {
    const { requestTimeout = this.timeout } = options;
    const deadline = performance.now() + requestTimeout;
    const { response: head } = await super.handle(request, { ...options, requestTimeout });
    const response = new WholeResponse(
      head,
      await readBody(head.body as IncomingMessage, Math.max(1, deadline - performance.now())),
    );
    if (!couldBeAws(response)) throw notFromAws(response.statusCode);
    return { response };
  }
}
