import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call, Hook, Request } from '../server';

/** Which calls a fault hits. Every key that is given must match; `{}` is every call. */
export interface Target {
  /** An IAM action, or a prefix and a star, such as `eks:*`. */
  action?: string;
  region?: string;
  /** Part of a resource's ARN, such as `nodegroup/prod/web`. */
  resource?: string;
  when?: (call: Call, request: Request) => boolean;
}

function on({ action = '*', region, resource = '', when }: Target, hook: Hook): Hook {
  return (call, request, next) => {
    const hit =
      (action.endsWith('*') ? call.action.startsWith(action.slice(0, -1)) : call.action === action) &&
      (region === undefined || region === request.region) &&
      (resource === '' || call.resources.some((arn) => arn.includes(resource))) &&
      (when?.(call, request) ?? true);
    return hit ? hook(call, request, next) : next();
  };
}

export function latency(milliseconds: number, target: Target = {}): Hook {
  return on(target, (_call, _request, next) => sleep(milliseconds).then(next));
}

/** Never answers. */
export function hang(target: Target = {}): Hook {
  return on(target, () => new Promise(() => {}));
}

/** Answers in AWS's place, as a proxy does. A generator's chunks are sent as they come. */
export function intercept(
  body: string | (() => AsyncIterable<string | Buffer>),
  status = 200,
  target: Target = {},
): Hook {
  return on(target, () => ({ status, body: typeof body === 'string' ? body : Readable.from(body()) }));
}

export const PROXY_PAGE = '<!DOCTYPE html><html><body><h1>Blocked by policy</h1></body></html>';

/** A body that never ends, a byte at a time. */
export async function* drip() {
  for (;;) yield await sleep(10, ' ');
}

/** A body that never ends, as fast as it is taken. */
export async function* flood() {
  for (const chunk = Buffer.alloc(2 ** 20, ' '); ;) yield chunk;
}

const DENIALS: Record<string, [number, string]> = {
  ec2: [403, 'UnauthorizedOperation'],
  ssm: [400, 'AccessDeniedException'],
  sts: [403, 'AccessDenied'],
};

export function deny(target: Target = {}): Hook {
  return on(target, (call, { service, caller }) => {
    const [status, code] = DENIALS[service] ?? [403, 'AccessDeniedException'];
    return call.fail(status, code, `User: ${caller} is not authorized to perform: ${call.action}`);
  });
}

/** Answers with an error, by default a 500 and for ever. */
export function fail(target: Target = {}, { status = 500, code = 'InternalFailure', times = Infinity } = {}): Hook {
  let left = times;
  return on(target, (call, _request, next) => (left-- > 0 ? call.fail(status, code, 'The request failed') : next()));
}

const THROTTLES: Record<string, [number, string]> = {
  ec2: [503, 'RequestLimitExceeded'],
  eks: [429, 'TooManyRequestsException'],
};

/** A token bucket for each region, which starts full. In a deployed sandbox, pass its clock as `now`. */
export function throttle(
  perSecond: number,
  target: Target = {},
  burst = perSecond,
  now = () => performance.now(),
): Hook {
  const buckets = new Map<string, { tokens: number; at: number }>();
  return on(target, (call, { region, service }, next) => {
    const at = now();
    const last = buckets.get(region) ?? { tokens: burst, at };
    const tokens = Math.min(burst, last.tokens + ((at - last.at) / 1000) * perSecond);
    buckets.set(region, { tokens: tokens >= 1 ? tokens - 1 : tokens, at });
    const [status, code] = THROTTLES[service] ?? [400, 'ThrottlingException'];
    return tokens >= 1 ? next() : call.fail(status, code, 'Rate exceeded');
  });
}
