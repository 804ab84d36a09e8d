import { BlockList, isIP } from 'node:net';
import { getProxyForUrl } from 'proxy-from-env';
import { prepareProxy } from '../../aws/proxy';

const LOOPBACK = ['127.0.0.0/8', '::1/128'];

function inRange(address: string, range: string): boolean {
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(network);
  if (version === 0 || version !== isIP(address) || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

/** The proxy that kubectl would take from the environment. It uses none for this machine, or for a range in NO_PROXY. */
export function proxyFor(server: string): string | undefined {
  if (!prepareProxy()) return undefined;
  const host = new URL(server).hostname.replace(/^\[|\]$/g, '');
  const ranges = [...LOOPBACK, ...(process.env.no_proxy ?? '').split(',')];
  if (host === 'localhost' || ranges.some((range) => inRange(host, range))) return undefined;
  return getProxyForUrl(server) || undefined;
}
