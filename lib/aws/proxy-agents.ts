import { Agent, type ClientRequest } from 'node:http';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { ProxyAgent } from 'proxy-agent';

export interface Agents {
  readonly httpAgent?: Agent;
  readonly httpsAgent?: Agent;
}

/** In a tunnel to an IP address, the library would check the certificate against the wrong host. */
class TunnelAgent extends ProxyAgent {
  override connect(request: ClientRequest, options: Parameters<ProxyAgent['connect']>[1]): Promise<Agent> {
    const { host = '' } = options;
    if (isIP(host)) (options as ConnectionOptions).checkServerIdentity = (_, peer) => checkServerIdentity(host, peer);
    return super.connect(request, options);
  }
}

export function newAgents(): Agents {
  return {
    httpsAgent: new TunnelAgent({ keepAlive: true }),
    // Over plain HTTP, the library addresses only the first request of a connection to the proxy correctly.
    httpAgent: new ProxyAgent({ httpAgent: new Agent({ keepAlive: true }) }),
  };
}
