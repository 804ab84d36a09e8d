import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { connect, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { serveFeeds } from '../pins/feeds';
import { accountServices, SAMPLE_DATE, sampleAccount } from '../sandbox/account';
import { loopbackCertificate } from '../sandbox/kube-tls';
import { startProxy } from '../sandbox/proxy';
import { serve } from '../sandbox/server';
import { jsonCall, queryCall, queryInput } from '../sandbox/wire';
import { folderWith, runCli } from './run';

const closers = [];
afterEach(() => Promise.all(closers.splice(0).map((server) => server.close())));

const LATER = '2099-01-01T00:00:00Z';
const services = accountServices(sampleAccount());
const signIn = {
  unsigned: () =>
    jsonCall('sso:GetRoleCredentials', [], () => ({
      roleCredentials: { accessKeyId: 'sso', secretAccessKey: 'a', sessionToken: 'a', expiration: Date.parse(LATER) },
    })),
  sts: (request) =>
    queryInput(request).operation === 'AssumeRole'
      ? queryCall('sts:AssumeRole', [], () => ({
          Credentials: { AccessKeyId: 'role', SecretAccessKey: 'a', SessionToken: 'a', Expiration: LATER },
        }))
      : services.sts(request),
};

/** An account that answers over plain HTTP and over TLS, and a proxy. */
async function start() {
  const [aws, proxy] = [await serve({ ...services, ...signIn }), await startProxy()];
  const certificate = loopbackCertificate();
  const tls = createServer(certificate, (client) => {
    pipeline(client, connect(Number(new URL(aws.url).port), '127.0.0.1'), client, () => {});
  });
  await once(tls.listen(0, '127.0.0.1'), 'listening');
  closers.push(aws, proxy, tls);
  const NODE_EXTRA_CA_CERTS = join(folderWith({ 'ca.pem': certificate.cert }), 'ca.pem');
  const secure = `https://127.0.0.1:${(tls.address() as AddressInfo).port}`;
  const scan = (endpoint, env) =>
    runCli(['scan'], { endpoint, now: SAMPLE_DATE, env: { NODE_EXTRA_CA_CERTS, ...env } });
  return { aws, proxy, secure, scan };
}

/** A profile that assumes a role with credentials from SSO. */
function ssoProfile() {
  const start = 'https://127.0.0.1/start';
  const HOME = folderWith({
    config:
      '[default]\nrole_arn = arn:aws:iam::111122223333:role/read\nsource_profile = sso\n' +
      `[profile sso]\nsso_start_url = ${start}\nsso_region = eu-west-1\nsso_account_id = 1\nsso_role_name = a\n`,
    [`.aws/sso/cache/${createHash('sha1').update(start).digest('hex')}.json`]: JSON.stringify({
      accessToken: 'a',
      expiresAt: LATER,
    }),
  });
  return {
    HOME,
    AWS_CONFIG_FILE: join(HOME, 'config'),
    AWS_ACCESS_KEY_ID: undefined,
    AWS_SECRET_ACCESS_KEY: undefined,
  };
}

test('HTTPS_PROXY carries a scan in tunnels that are kept open', async () => {
  const { aws, proxy, secure, scan } = await start();
  expect(await scan(secure, { HTTPS_PROXY: proxy.url })).toMatchObject({ code: 1, stderr: '' });
  expect(proxy.tunnels).toBeGreaterThan(0);
  expect(proxy.tunnels).toBeLessThan(aws.calls.length * 0.75);
});

test('http_proxy carries every call, with those for SSO and for a role', async () => {
  const { aws, proxy, scan } = await start();
  const { code, stdout, stderr } = await scan(aws.url, { http_proxy: proxy.url, ...ssoProfile() });
  expect([code, stderr]).toEqual([1, '']);
  expect(stdout).not.toMatch(/proxy or firewall/);
  expect(aws.calls.slice(0, 3)).toMatchObject([
    { action: 'sso:GetRoleCredentials' },
    { caller: 'sso' },
    { caller: 'role' },
  ]);
  expect(proxy.requests).toHaveLength(aws.calls.length);
});

test('NO_PROXY goes round the proxy', async () => {
  const { proxy, secure, scan } = await start();
  expect((await scan(secure, { HTTPS_PROXY: proxy.url, NO_PROXY: 'localhost, 127.0.0.1' })).code).toBe(1);
  expect(proxy.tunnels).toBe(0);
});

test.each([
  ['keys', () => ({}), /not AWS's \(HTTP 407\); check for a proxy/],
  ['SSO', ssoProfile, /sign-in service .*; check for a proxy/],
])('a proxy that refuses its password is named as the cause, with %s', async (_, credentials, cause) => {
  const { proxy, secure, scan } = await start();
  const { code, stdout, stderr } = await scan(secure, {
    HTTPS_PROXY: proxy.url.replace('me:', 'you:'),
    ...credentials(),
  });
  expect(code).toBe(3);
  expect(stdout + stderr).toMatch(cause);
  expect(stdout + stderr).not.toMatch(/hunter|denied|Sign in/);
});

test('pins reads its feeds through the proxy', async () => {
  const [feeds, proxy] = [await serveFeeds(), await startProxy()];
  closers.push(feeds, proxy);
  const cwd = folderWith({
    'patchwatch.yaml': JSON.stringify({ feeds: feeds.urls }),
    'main.tf': 'resource "aws_eks_cluster" "a" {\n  version = "1.35"\n}\n',
  });
  const { stdout, stderr } = await runCli(['pins'], {
    cwd,
    now: SAMPLE_DATE,
    env: { HTTP_PROXY: proxy.url, PATCHWATCH_OFFLINE: '' },
  });
  expect(stdout + stderr).not.toMatch(/built-in|Warning/);
  expect(proxy.requests).toEqual([`${feeds.urls.endOfLife}/amazon-eks`]);
});
