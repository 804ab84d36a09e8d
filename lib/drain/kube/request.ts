import { request as plainRequest, type IncomingMessage } from 'node:http';
import { request as secureRequest, type RequestOptions } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { isRecord } from '../../model/collections';
import { SECOND } from '../../model/time';
import type { Fields } from './fields';

const ATTEMPTS = 3;
const SILENCE = 20 * SECOND;
/** The API server gives up on a request after this long too. */
const LONGEST_ANSWER = 60 * SECOND;

export interface KubeResponse {
  readonly status: number;
  /** Empty unless the server sent a JSON object. */
  readonly body: Fields;
}

function parse(bytes: Buffer): Fields {
  try {
    const body: unknown = JSON.parse(bytes.toString());
    return isRecord(body) ? body : {};
  } catch {
    return {};
  }
}

async function getOnce(url: URL, options: RequestOptions): Promise<KubeResponse & { retryAfter: number }> {
  const headers = Object.assign(
    { accept: 'application/json', 'accept-encoding': 'gzip', 'user-agent': 'patchwatch' },
    options.headers,
  );
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const send = url.protocol === 'http:' ? plainRequest : secureRequest;
    const request = send(url, { ...options, headers, timeout: SILENCE }, resolve);
    request.on('timeout', () => request.destroy(new Error(`no answer in ${SILENCE / SECOND} seconds`)));
    request.on('error', reject).end();
  });
  const timer = setTimeout(() => {
    response.destroy(new Error(`an answer had not ended after ${LONGEST_ANSWER / SECOND} seconds`));
  }, LONGEST_ANSWER);
  const bytes = await buffer(response).finally(() => {
    clearTimeout(timer);
  });
  return {
    status: response.statusCode ?? 0,
    body: parse(response.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes),
    retryAfter: Math.min(Number(response.headers['retry-after']) || 0, 10) * SECOND,
  };
}

/** Tries again after throttling, a server error or a dropped connection. */
export async function get(url: URL, options: RequestOptions): Promise<KubeResponse> {
  for (let attempt = 1; ; attempt++) {
    const last = attempt === ATTEMPTS;
    const answer = await getOnce(url, options).catch((error: unknown) => {
      if (last || (error as NodeJS.ErrnoException).code !== 'ECONNRESET') throw error;
    });
    if (answer && (last || (answer.status !== 429 && answer.status < 500))) return answer;
    await sleep(Math.max(answer?.retryAfter ?? 0, 200 * attempt), undefined, { signal: options.signal });
  }
}
