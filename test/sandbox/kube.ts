/** A Kubernetes API server on loopback that serves paged lists and nothing else. */
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { gzipSync } from 'node:zlib';
import type { KubeObject } from './kube-objects';
import { loopbackCertificate } from './kube-tls';

export interface KubeOptions {
  objects: KubeObject[];
  /** Whether a bearer token is good. By default only `sandbox` is. Any client certificate is. */
  accepts?: (token: string) => boolean | Promise<boolean>;
  /** Resources that get a 403, such as `poddisruptionbudgets`. */
  denied?: string[];
  /** Caps the page that the client asks for. */
  pageSize?: number;
  /** Runs before each list. It may answer with a status or the first page, drop the connection, or never answer. */
  fault?: (resource: string, url: URL) => number | 'first-page' | 'drop' | 'hang' | undefined;
}

/** Assign to the result's `objects`, `denied` or `fault` to change the cluster. */
export async function startKube(options: KubeOptions) {
  const { cert, key } = loopbackCertificate();
  const server = createServer(
    { cert, key, requestCert: true, rejectUnauthorized: false },
    async (request, response) => {
      const url = new URL(request.url!, 'https://127.0.0.1');
      const [, apiVersion, resource] = /\/apis?\/(.+)\/([a-z]+)$/.exec(url.pathname) ?? [];
      const send = (code: number, body: object) =>
        response
          .writeHead(code, { 'content-type': 'application/json', 'content-encoding': 'gzip' })
          .end(gzipSync(JSON.stringify(body)));
      const fail = (code: number) => send(code, { kind: 'Status', status: 'Failure', code });
      kube.requests.push(`${request.method} ${request.url}`);

      const token = request.headers.authorization?.replace(/^Bearer /, '') ?? '';
      const certified = (request.socket as TLSSocket).getPeerX509Certificate() !== undefined;
      if (!certified && !(await (kube.accepts?.(token) ?? token === 'sandbox'))) return fail(401);
      if (request.method !== 'GET' || kube.denied?.includes(resource)) return fail(403);
      const fault = kube.fault?.(resource, url);
      if (fault === 'hang') return;
      if (fault === 'drop') return request.socket.destroy();
      if (fault === 'first-page') url.searchParams.delete('continue');
      else if (fault) return fail(fault);

      const all = kube.objects.filter(
        (one) => one.apiVersion === apiVersion && `${one.kind.toLowerCase()}s` === resource,
      );
      if (!resource || (apiVersion.startsWith('karpenter.sh') && all.length === 0)) return fail(404);
      const start = Number(url.searchParams.get('continue'));
      const end = start + Math.min(Number(url.searchParams.get('limit') ?? Infinity), kube.pageSize ?? Infinity);
      // As on a real server, the items of a list do not say their kind.
      const items = all.slice(start, end).map((one) => ({ ...one, kind: undefined, apiVersion: undefined }));
      send(200, { apiVersion, metadata: end < all.length ? { continue: String(end) } : {}, items });
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const kube = {
    ...options,
    server: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** As PEM. */
    ca: cert,
    token: 'sandbox',
    requests: [] as string[],
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
  return kube;
}

export type Kube = Awaited<ReturnType<typeof startKube>>;

/** A kubeconfig whose one context, `test`, reaches this server. */
export function kubeconfigFor({ server, ca }: { server: string; ca: string }, user: object = { token: 'sandbox' }) {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    clusters: [{ name: 'test', cluster: { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') } }],
    users: [{ name: 'test', user }],
  });
}
