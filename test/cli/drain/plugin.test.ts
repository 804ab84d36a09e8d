import { once } from 'node:events';
import { kubeconfigFor, startKube, type Kube } from '../../sandbox/kube';
import { node, pod } from '../../sandbox/kube-objects';
import { loopbackCertificate } from '../../sandbox/kube-tls';
import { folderWith, startCli } from '../run';

let kube: Kube;
beforeEach(async () => (kube = await startKube({ objects: [node('node-a'), pod('debug', { node: 'node-a' })] })));
afterEach(() => kube.close());

const apiVersion = 'client.authentication.k8s.io/v1beta1';
const answer = (status: object) => `console.log(${JSON.stringify(JSON.stringify({ apiVersion, status }))})`;

function drain(script: string, exec: object = {}, ...args: string[]) {
  const user = { exec: { apiVersion, command: process.execPath, args: ['-e', script], ...exec } };
  const cwd = folderWith({ config: kubeconfigFor(kube, user) });
  return startCli(['drain', '--kubeconfig', 'config', ...args], { cwd });
}

test('a plugin runs with its environment and the protocol version', async () => {
  const script = `console.error(process.env.KUBERNETES_EXEC_INFO);
    console.log(JSON.stringify({ status: { token: process.env.TOKEN } }))`;
  const { code, stderr } = await drain(script, { env: [{ name: 'TOKEN', value: 'sandbox' }] }).done;
  expect([code, JSON.parse(stderr)]).toEqual([1, { apiVersion, kind: 'ExecCredential', spec: { interactive: false } }]);
});

test('a plugin may give a client certificate', async () => {
  const { cert, key } = loopbackCertificate();
  const result = await drain(answer({ clientCertificateData: cert, clientKeyData: key })).done;
  expect(result).toMatchObject({ code: 1, stderr: '' });
});

test('a sign-in link shows while the plugin waits, and ending a watch ends the plugin', async () => {
  const { child, done } = drain('console.error("Open the link"); setInterval(() => {}, 1000)', {}, '--watch');
  expect(await once(child.stderr, 'data')).toEqual(['Open the link\n']);
  child.kill('SIGINT');
  expect((await done).code).toBe(3);
});

test.each([
  ['no end', undefined, 1],
  ['an end to come', '2999-01-01T00:00:00Z', 1],
  ['an end that has passed', '2001-01-01T00:00:00Z', 3],
])(
  'over three looks, a credential with %s is asked for again only if need be',
  async (_, expirationTimestamp, runs) => {
    let looks = 0;
    const script = `console.error("ran"); ${answer({ token: 'sandbox', expirationTimestamp })}`;
    const { child, done } = drain(script, {}, '--watch', '--interval', '0.1');
    kube.fault = (resource) => {
      if (resource !== 'pods' || ++looks < 3) return undefined;
      child.kill('SIGINT');
      return 'hang';
    };
    expect((await done).stderr).toBe('ran\n'.repeat(runs));
  },
);

test.each([
  ['is not installed', '', { command: './absent', installHint: 'Use brew.' }, /absent cannot be run.*Use brew/],
  ['is not named', '', { command: undefined }, /names no command/],
  ['fails', 'console.error("SSO has expired"); process.exit(1)', {}, /SSO has expired\n.*failed with exit code 1/],
  ['asks with no terminal', 'process.stdin.on("end", () => process.exit(4)).resume()', {}, /exit code 4/],
  ['must have a terminal', answer({ token: 'sandbox' }), { interactiveMode: 'Always' }, /needs a terminal/],
  ['prints a bare token', 'console.log("hunter2")', {}, /did not print an ExecCredential/],
  ['prints no credential', answer({ clientKeyData: 'hunter2' }), {}, /did not print an ExecCredential/],
])('a plugin that %s is a clear error, and nothing is called', async (_, script, exec, message) => {
  const { code, stderr } = await drain(script, exec).done;
  expect(stderr).toMatch(message);
  expect(stderr).not.toContain('hunter2');
  expect([code, kube.requests]).toEqual([2, []]);
});
