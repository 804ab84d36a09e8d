import { EnvHttpProxyAgent, fetch, type RequestInit, type Response } from 'undici';

/** Plain HTTP is forwarded and not tunnelled, since most proxies open tunnels only to port 443. */
const dispatcher = new EnvHttpProxyAgent({ proxyTunnel: false });

export function fetchByProxy(url: string, init: RequestInit): Promise<Response> {
  return fetch(url, { ...init, dispatcher });
}
