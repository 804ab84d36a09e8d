import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { BUILT_IN } from '../../lib/pins/built-in-calendar';

/** Made up, in the channel server's shape. `latest` is an older minor, as it has been. */
const CHANNELS = {
  stable: 'v1.36.4+k3s1',
  latest: 'v1.33.13+k3s1',
  'v1.33': 'v1.33.13+k3s1',
  'v1.34': 'v1.34.11+k3s2',
  'v1.35': 'v1.35.8+k3s1',
  'v1.35-testing': 'v1.35.9-rc1+k3s1',
  'v1.36': 'v1.36.4+k3s1',
};

/** The release feeds on a loopback port. Set `answer` to break them. */
export async function serveFeeds() {
  const state = { requests: [] as string[], answer: undefined as undefined | { status: number; body: string } };
  const server = createServer(({ url = '' }, response) => {
    state.requests.push(url);
    const product = url.replace('/products/', '');
    const releases = BUILT_IN[product]?.map(([name, releaseDate, eolFrom, eoesFrom]) => {
      const latest = product.startsWith('google') ? { name: `${name}.9-gke.1200000` } : null;
      return { name, releaseDate, eolFrom, eoesFrom, latest };
    });
    const data = Object.entries(CHANNELS).map(([id, k3s]) => {
      return { id, type: 'channel', name: id, latest: url === '/rke2' ? k3s.replace('k3s', 'rke2r') : k3s };
    });
    const body = JSON.stringify(
      releases ? { schema_version: '1.2.0', result: { releases } } : { type: 'collection', data },
    );
    response.writeHead(state.answer?.status ?? 200).end(state.answer?.body ?? body);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(state, {
    urls: { endOfLife: `${base}/products`, k3sChannels: `${base}/channels`, rke2Channels: `${base}/rke2` },
    close: () =>
      new Promise((resolve) => {
        server.close(resolve);
        server.closeAllConnections();
      }),
  });
}
