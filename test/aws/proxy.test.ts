import { getProxyForUrl } from 'proxy-from-env';
import { prepareProxy } from '../../lib/aws/proxy';
import { proxyFor } from '../../lib/drain/kube/proxy';
import { stayOnLoopback } from '../sandbox/env';

// Only the choice of a route is tested here. Nothing is sent.
afterEach(() => stayOnLoopback());
const PROXY = 'http://127.0.0.1:3128';

test.each([
  [{ HTTPS_PROXY: PROXY }, PROXY],
  [{ https_proxy: ' 127.0.0.1:3128 ' }, PROXY],
  [{ https_proxy: '', HTTPS_PROXY: PROXY }, PROXY],
  [{ HTTP_PROXY: PROXY }, ''],
  [{ HTTPS_PROXY: PROXY, NO_PROXY: 'localhost, example.test' }, ''],
  [{ HTTPS_PROXY: PROXY, no_proxy: '.example.test' }, ''],
  [{ HTTPS_PROXY: PROXY, NO_PROXY: '*' }, ''],
  [{ HTTPS_PROXY: PROXY, NO_PROXY: 'ample.test' }, PROXY],
])('with %j an HTTPS call goes by "%s"', (env, proxy) => {
  Object.assign(process.env, env);
  expect(prepareProxy()).toBe(true);
  expect(getProxyForUrl('https://eks.example.test/')).toBe(proxy);
});

test('empty variables name no proxy', () => {
  expect(prepareProxy({ HTTPS_PROXY: '', http_proxy: ' ' })).toBe(false);
});

test.each(['ftp://me:secret@proxy', 'http://me:secret/2@proxy:1', 'me:1#secret@proxy', 'http://me:secret%@proxy'])(
  'the proxy %s is refused without being repeated',
  (HTTPS_PROXY) => {
    expect(() => prepareProxy({ HTTPS_PROXY })).toThrow(/^HTTPS_PROXY is not a proxy's URL(?!.*secret)/);
  },
);

test.each([
  ['https://cluster.example.test', PROXY],
  ['https://192.0.2.200:6443', PROXY],
  ['https://192.0.2.1:6443', undefined],
  ['https://api.inside.test', undefined],
  ['https://localhost:6443', undefined],
  ['https://127.0.0.1:6443', undefined],
  ['https://[::1]:6443', undefined],
])('as with kubectl, the proxy for the cluster at %s is %s', (server, proxy) => {
  Object.assign(process.env, { HTTPS_PROXY: PROXY, NO_PROXY: 'inside.test,192.0.2.0/25,192.0.2.0/99' });
  expect(proxyFor(server)).toBe(proxy);
});
