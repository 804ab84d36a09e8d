import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import { ok, type Failure, type Read } from '../model/read';
import { SECOND } from '../model/time';
import { openClient, type Client, type ClientClass, type Credentials } from './client';
import { failureOf, isStall, STOPPED } from './failures';
import { openPacer, type Pacer } from './pacer';
import { ATTEMPT_LIMIT, openPatience, type Patience } from './patience';
import { UNSHARED, type PublicData } from './public-data';

const MAX_IN_FLIGHT = 32;

/** The SDK's own retries cannot be aborted, and a throttled fleet uses up their shared quota. */
const RETRIES: Partial<Record<Failure['kind'], { attempts: number; firstWait: number }>> = {
  transient: { attempts: 4, firstWait: 100 },
  throttled: { attempts: 14, firstWait: 50 },
};
/** A reply that never ends has used up the whole time or size of its attempt. */
const MOST_STALLS = 2;
const LONGEST_WAIT = 5 * SECOND;

/** What was read before a stop can be judged only with its releases, so SSM and EC2 get this much longer. */
const GRACE = 1.5 * SECOND;

/** To be passed whole to the client's `send`. */
export interface SendOptions {
  readonly abortSignal: AbortSignal;
  readonly requestTimeout: number;
}

type Send<T> = (options: SendOptions) => Promise<T>;

/** The way to one region. Every call passes through it, so it alone paces, retries and stops them. */
export interface RegionApi {
  readonly region: string;
  client<C extends Client>(type: ClientClass<C>): C;
  /** `action` is the IAM action, which a failure names. */
  call<T>(action: string, send: Send<T>): Promise<Read<T>>;
  /** For what AWS tells every account in the region alike. */
  readonly shared: PublicData;
}

/** Credentials that a session is given. */
export interface SignIn {
  readonly credentials: Credentials;
  /** Goes around each call, to send it again if the credentials ran out and could be renewed. */
  readonly renewing?: <T>(send: () => Promise<Read<T>>) => Promise<Read<T>>;
}

export interface SessionOptions {
  /** @default - the standard credential chain */
  readonly signIn?: SignIn;
  /** @default - the session reads it all for itself */
  readonly publicData?: PublicData;
}

export interface Session {
  inRegion(region: string): RegionApi;
  /** What is wrong with the credentials, if they have not worked once. */
  badCredentials(): Failure | undefined;
  close(): void;
}

/** Settles as `work` does, or with nothing as soon as the signal aborts. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const stop = (): void => {
      resolve(undefined);
    };
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    void work.then(resolve, reject).finally(() => {
      signal.removeEventListener('abort', stop);
    });
  });
}

async function wait(milliseconds: number, signal: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await untilAborted(new Promise((resolve) => (timer = setTimeout(resolve, milliseconds))), signal);
  clearTimeout(timer);
}

async function sendOnce<T>(action: string, send: Send<T>, options: SendOptions): Promise<Read<T>> {
  const { abortSignal } = options;
  if (abortSignal.aborted) return STOPPED;
  try {
    return (await untilAborted(send(options).then(ok), abortSignal)) ?? STOPPED;
  } catch (error) {
    return failureOf(action, error);
  }
}

async function withRetries<T>(
  pacer: Pacer,
  patience: Patience,
  action: string,
  send: () => Promise<Read<T>>,
  signal: AbortSignal,
): Promise<Read<T>> {
  // Counted by kind, so that a call that was throttled a few times still outlasts a server error.
  const failures: Partial<Record<Failure['kind'], number>> = {};
  let stalls = 0;
  for (;;) {
    const read = await pacer.run(action, send);
    if (read.ok) return read;
    if (isStall(read) && (++stalls >= MOST_STALLS || patience.spent())) return read;
    const retry = RETRIES[read.kind];
    const count = (failures[read.kind] = (failures[read.kind] ?? 0) + 1);
    if (!retry || count >= retry.attempts || pacer.givenUp()) return read;
    const longest = Math.min(LONGEST_WAIT, retry.firstWait * 2 ** (count - 1));
    await wait((longest * (1 + Math.random())) / 2, signal);
  }
}

/** The clients of one scan. They share their credentials, so that SSO or a credential process runs once. */
export function openSession(signal?: AbortSignal, { signIn, publicData = UNSHARED }: SessionOptions = {}): Session {
  const [soon, late] = [new AbortController(), new AbortController()];
  setMaxListeners(0, soon.signal, late.signal, ...(signal ? [signal] : []));
  const regions = new Map<string, RegionApi>();
  const opened: Client[] = [];
  let graceTimer: NodeJS.Timeout | undefined;
  let worked = false;
  let credentialFailure: Failure | undefined;

  function stop(): void {
    soon.abort();
    graceTimer = setTimeout(() => {
      late.abort();
    }, GRACE);
  }
  if (signal?.aborted) stop();
  signal?.addEventListener('abort', stop);

  function openRegion(region: string): RegionApi {
    const limit = pLimit(MAX_IN_FLIGHT);
    const clients = new Map<unknown, Client>();
    const pacers = new Map<string, Pacer>();
    const patience = openPatience();
    return {
      region,
      shared: (topic, query) => publicData(`${region}/${topic}`, query),
      client<C extends Client>(type: ClientClass<C>): C {
        if (!clients.has(type)) {
          const credentials = signIn?.credentials ?? opened[0]?.config.credentials;
          const client = openClient(type, { region, credentials, maxAttempts: 1 }, ATTEMPT_LIMIT);
          clients.set(type, client);
          opened.push(client);
        }
        return clients.get(type) as C;
      },
      async call<T>(action: string, send: Send<T>) {
        const service = action.slice(0, action.indexOf(':'));
        const deadline = (service === 'ssm' || service === 'ec2' ? late : soon).signal;
        const pacer = pacers.get(service) ?? openPacer(MAX_IN_FLIGHT, deadline);
        pacers.set(service, pacer);
        const attempt = (): Promise<Read<T>> =>
          patience.run(action, (requestTimeout) => sendOnce(action, send, { abortSignal: deadline, requestTimeout }));
        // A call that waits for its turn holds none of the region's places, so a throttled service delays no other.
        const retried = (): Promise<Read<T>> => withRetries(pacer, patience, action, () => limit(attempt), deadline);
        const read = await (signIn?.renewing?.(retried) ?? retried());
        if (read.ok) worked = true;
        else if (read.kind === 'credentials') credentialFailure ??= read;
        return read;
      },
    };
  }

  return {
    inRegion(region) {
      const api = regions.get(region) ?? openRegion(region);
      regions.set(region, api);
      return api;
    },
    badCredentials: () => (worked ? undefined : credentialFailure),
    close() {
      signal?.removeEventListener('abort', stop);
      clearTimeout(graceTimer);
      soon.abort();
      late.abort();
      for (const client of opened) client.destroy();
    },
  };
}
