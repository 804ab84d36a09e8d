/** A real etcd, kube-apiserver and controller manager on loopback. There is no kubelet: tests write pods' status. */
import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { openSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { loopbackEnv } from '../sandbox/env';
import { kubeconfigFor } from '../sandbox/kube';
import type { KubeObject } from '../sandbox/kube-objects';
import { loopbackCertificate } from '../sandbox/kube-tls';
import { findOrInstall, freePort } from './programs';

const ADMIN = { authorization: 'Bearer admin' };

const pathTo = (apiVersion: string, kind: string, namespace?: string) =>
  `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${kind.toLowerCase().replace(/s$/, 'se')}s`;

export async function until(what: string, holds: () => Promise<boolean>) {
  for (const deadline = Date.now() + 120_000; !(await holds()); await sleep(300)) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
  }
}

export async function startControlPlane(folder: string) {
  // All from one place, since a kubectl on PATH may be a cloud vendor's wrapper.
  const bin = dirname(findOrInstall('kube-apiserver', ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd']));
  const write = (name: string, content: string | Buffer) => {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const [store, peer, port] = [await freePort(), await freePort(), await freePort()];
  const { cert, key } = loopbackCertificate();
  const server = `https://127.0.0.1:${port}`;
  const kubeconfig = (token: string) => write(`${token}.kubeconfig`, kubeconfigFor({ server, ca: cert }, { token }));
  const env = {
    ...loopbackEnv(),
    HOME: folder,
    PATH: bin + delimiter + process.env.PATH,
    KUBECONFIG: kubeconfig('admin'),
  };

  const children: ChildProcess[] = [];
  const start = (program: string, flags: Record<string, string | number>) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const log = openSync(join(folder, `${program}.log`), 'w');
    // On a small machine, one thread each and less garbage collection get more done.
    const child = spawn(program, args, {
      env: { ...env, GOGC: '400', GOMAXPROCS: '1' },
      cwd: folder,
      stdio: ['ignore', log, log],
    });
    children.push(child);
    return child;
  };
  const stop = (child: ChildProcess) => child.kill('SIGKILL') && once(child, 'exit');
  const agent = new Agent({ ca: cert, keepAlive: true, maxSockets: 16 });
  const call = (method: string, path: string, body?: object) =>
    new Promise<{ status: number; body: string }>((resolve, reject) => {
      const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
      const content = body ? JSON.stringify(body) : '';
      const headers = { ...ADMIN, 'content-type': type, 'content-length': Buffer.byteLength(content) };
      request(server + path, { method, agent, headers })
        .on('response', (response) =>
          text(response).then((body) => resolve({ status: response.statusCode!, body }), reject),
        )
        .on('error', reject)
        .end(content);
    });
  const send = async (method: string, path: string, body?: object) => {
    const answer = await call(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.body}`);
    return JSON.parse(answer.body);
  };
  const close = async () => {
    agent.destroy();
    await Promise.all(children.map(stop));
  };

  const [certFile, keyFile] = [write('tls.crt', cert), write('tls.key', key)];
  start('etcd', {
    'listen-client-urls': `http://127.0.0.1:${store}`,
    'advertise-client-urls': `http://127.0.0.1:${store}`,
    'listen-peer-urls': `http://127.0.0.1:${peer}`,
    'initial-advertise-peer-urls': `http://127.0.0.1:${peer}`,
    'initial-cluster': `default=http://127.0.0.1:${peer}`,
    'unsafe-no-fsync': 'true',
  });
  start('kube-apiserver', {
    'etcd-servers': `http://127.0.0.1:${store}`,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'secure-port': port,
    'endpoint-reconciler-type': 'none',
    'allow-privileged': 'true',
    'authorization-mode': 'RBAC',
    'disable-admission-plugins': 'ServiceAccount,TaintNodesByCondition',
    // Nothing reads Events, which would be a fifth of all writes.
    'runtime-config': '/v1/events=false,events.k8s.io/v1=false',
    'enable-priority-and-fairness': 'false',
    'service-cluster-ip-range': '10.0.0.0/24',
    'tls-cert-file': certFile,
    'tls-private-key-file': keyFile,
    'client-ca-file': certFile,
    'token-auth-file': write('tokens.csv', 'admin,admin,1,system:masters\nreader,reader,2,patchwatch\n'),
    'service-account-issuer': server,
    'service-account-key-file': certFile,
    'service-account-signing-key-file': keyFile,
  });
  try {
    await until('the API server is ready', () =>
      call('GET', '/readyz').then(
        ({ status }) => status === 200,
        () => false,
      ),
    );
  } catch (error) {
    await close();
    throw error;
  }
  start('kube-controller-manager', {
    kubeconfig: env.KUBECONFIG,
    'secure-port': 0,
    'leader-elect': 'false',
    controllers: 'deployment,replicaset,statefulset,daemonset,job,disruption',
    // With one worker, a burst of changes leads to one write of a status.
    'concurrent-deployment-syncs': 1,
    'kube-api-qps': 500,
    'kube-api-burst': 500,
  });

  return {
    pathTo,
    call,
    send,
    close,
    kubeconfig,
    /** Signs in as `sandbox`, the name in the server's own certificate. */
    byCertificate: write(
      'certificate.kubeconfig',
      kubeconfigFor({ server, ca: cert }, { 'client-certificate': 'tls.crt', 'client-key': 'tls.key' }),
    ),
    /** Runs a command line as a user would paste it, with the real kubectl. */
    shell: async (command: string) => (await promisify(execFile)('sh', ['-c', command], { env, cwd: folder })).stdout,
    create: (one: KubeObject) => send('POST', pathTo(one.apiVersion, one.kind, one.metadata.namespace), one),
    /** Reports every change to a collection, until the returned function is called. */
    watch<T>(path: string, onChange: (type: string, object: T) => void) {
      const watching = request(`${server}${path}?watch=1&resourceVersion=0`, { ca: cert, headers: ADMIN }, (input) =>
        createInterface({ input })
          .on('line', (line) => {
            const { type, object } = JSON.parse(line);
            onChange(type, object);
          })
          // Stopping is reported as an error.
          .on('error', () => {}),
      ).end();
      return () => watching.on('error', () => {}).destroy();
    },
    /** Returns the function that stops it. */
    startScheduler(settings: object) {
      const config = {
        apiVersion: 'kubescheduler.config.k8s.io/v1',
        kind: 'KubeSchedulerConfiguration',
        clientConnection: { kubeconfig: env.KUBECONFIG, qps: 2000, burst: 2000 },
        leaderElection: { leaderElect: false },
        ...settings,
      };
      const child = start('kube-scheduler', {
        config: write('scheduler.json', JSON.stringify(config)),
        'secure-port': 0,
      });
      return () => stop(child);
    },
    /** The API server's true answer, which spends no budget. */
    async eviction({ namespace, name }: { namespace: string; name: string }) {
      const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name } };
      const { status, body } = await call(
        'POST',
        `/api/v1/namespaces/${namespace}/pods/${name}/eviction?dryRun=All`,
        eviction,
      );
      if (status !== 201 && !/disruption ?budget/i.test(body)) throw new Error(`Evicting ${name}: ${body}`);
      return status === 201 ? 'allowed' : 'refused';
    },
  };
}

export type ControlPlane = Awaited<ReturnType<typeof startControlPlane>>;
