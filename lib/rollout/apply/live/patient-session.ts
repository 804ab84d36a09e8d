/** AWS for a run that lasts hours. A scan's session gives a service up within a minute, and may never ask it again. */
import { openClient, type Client, type ClientClass } from '../../../aws/client';
import { failureOf, STOPPED } from '../../../aws/failures';
import { ATTEMPT_LIMIT } from '../../../aws/patience';
import { UNSHARED } from '../../../aws/public-data';
import type { RegionApi, SendOptions, Session, SignIn } from '../../../aws/session';
import { remembered } from '../../../model/collections';
import { ok, type Failure, type Read } from '../../../model/read';
import { backoff, MOST_RETRIES, type Clock } from './clock';

export function mayPass({ kind }: Failure): boolean {
  return kind === 'throttled' || kind === 'transient';
}

/** Its calls outlast throttling and outages for `MOST_RETRIES`, and end at once when the signal aborts. */
export function openPatientSession({ credentials }: SignIn, clock: Clock, signal: AbortSignal): Session {
  const regions = new Map<string, RegionApi>();
  const opened: Client[] = [];

  async function call<T>(action: string, send: (options: SendOptions) => Promise<T>): Promise<Read<T>> {
    for (let retries = 0; !signal.aborted; retries++) {
      const read = await send({ abortSignal: signal, requestTimeout: ATTEMPT_LIMIT }).then(ok, (error: unknown) =>
        signal.aborted ? STOPPED : failureOf(action, error),
      );
      if (read.ok || !mayPass(read) || retries === MOST_RETRIES) return read;
      // Calls that were throttled together must not come back together.
      await clock.sleep(backoff(retries) * (0.75 + Math.random() / 2), signal);
    }
    return STOPPED;
  }

  function openRegion(region: string): RegionApi {
    const clients = new Map<unknown, Client>();
    const open = (type: ClientClass<Client>): Client => {
      const client = openClient(type, { region, credentials, maxAttempts: 1 }, ATTEMPT_LIMIT);
      opened.push(client);
      return client;
    };
    const client = <C extends Client>(type: ClientClass<C>): C => remembered(clients, type, () => open(type)) as C;
    return { region, shared: UNSHARED, client, call };
  }

  return {
    inRegion: (region) => remembered(regions, region, () => openRegion(region)),
    badCredentials: () => undefined,
    close() {
      for (const client of opened) client.destroy();
    },
  };
}
