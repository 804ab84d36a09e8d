import { UserError } from '../model/errors';
import type { Agents } from './proxy-agents';

const PROXY_VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY'];

/** Loaded only when a proxy is set, so the deployed functions do not hold the library. */
let newAgents: (() => Agents) | undefined;

/** The error leaves the value out, since it may hold a password. */
function proxyUrl(name: string, value: string): string {
  const url = value.includes('://') ? value : `http://${value}`;
  if (URL.canParse(url) && /^(https?|socks5h?):\/\/[^/?#]+\/?$/i.test(url) && !/%(?![\da-f]{2})/i.test(url)) return url;
  throw new UserError(
    `${name} is not a proxy's URL. Write it as http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, and percent-encode any symbol in the password.`,
  );
}

/**
 * Whether the environment names a proxy. It also respells the variables, so that the libraries read them as the AWS CLI
 * and kubectl do: a proxy without a scheme speaks HTTP, and a domain in NO_PROXY includes its subdomains.
 */
export function prepareProxy(env = process.env): boolean {
  const given = PROXY_VARIABLES.filter((name) => env[name]?.trim());
  for (const name of PROXY_VARIABLES) {
    if (given.includes(name)) env[name] = proxyUrl(name, env[name]?.trim() ?? '');
    else Reflect.deleteProperty(env, name);
  }
  if (given.length === 0) return false;
  const exempt = [env.no_proxy, env.NO_PROXY].find(Boolean)?.split(/[\s,]+/) ?? [];
  const withSubdomains = exempt.flatMap((host) => (/^[a-z]/i.test(host) ? [host, `.${host}`] : host));
  env.no_proxy = [...new Set(withSubdomains)].join();
  return true;
}

/** Sends the AWS clients that are opened from here on through the environment's proxy, if it names one. */
export async function useProxy(): Promise<void> {
  if (prepareProxy()) ({ newAgents } = await import('./proxy-agents'));
}

export function usesProxy(): boolean {
  return newAgents !== undefined;
}

/** Each client gets its own, since a client that is destroyed closes its agent's connections. */
export function proxyAgents(): Agents {
  return newAgents?.() ?? {};
}
