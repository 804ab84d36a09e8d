import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { readFileSync, truncateSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pipeline } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { DUMP_COMMAND } from '../../../lib/drain/kube/kinds';
import { CAUSES } from '../../../lib/drain/result';
import { kubeconfigFor, startKube, type Kube } from '../../sandbox/kube';
import { dumpOf, karpenterNode, node, nodePool, pdb, pod, webhook, workload } from '../../sandbox/kube-objects';
import { folderWith, runCli } from '../run';

const on = ['node-a', 'node-b'];
const nodes = on.map((name) => node(name));
const blocked = [...nodes, ...workload('api'), pdb('api', { minAvailable: 1 }), pod('debug', { node: 'node-b' })];
const fromStdin = (objects: typeof blocked, ...args: string[]) =>
  runCli(['drain', '--from', '-', ...args], { input: dumpOf(objects) });

describe('a dump', () => {
  test('the table goes by workload, worst first, with a command to paste', async () => {
    const { code, stdout } = await fromStdin(blocked);
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /BLOCKED {2}shop\/api · Deployment[^]*AT-RISK {2}shop\/debug[^]*2 pods on 2 nodes: 1 blocked, 1 at-risk/,
    );
    expect(stdout).toMatch(/^ +kubectl -n shop scale deployment api --replicas=2$/m);
  });

  test('JSON holds every pod on the chosen nodes, from several files, gzipped or not', async () => {
    const cwd = folderWith({ 'a.json.gz': gzipSync(dumpOf(blocked)), 'b.json': dumpOf(workload('web')) });
    const { stdout } = await runCli(
      ['drain', '--from', 'a.json.gz', '--from', 'b.json', '--node', 'node-a', '--format', 'json'],
      { cwd },
    );
    const cause = {
      cause: 'pdb-no-budget',
      summary: expect.any(String),
      fix: expect.stringContaining('"minAvailable":null'),
    };
    expect(JSON.parse(stdout)).toMatchObject({
      schemaVersion: 1,
      verdict: 'blocked',
      pods: [
        { namespace: 'shop', name: 'api-0', node: 'node-a', eviction: 'refused', verdict: 'blocked', causes: [cause] },
        { name: 'web-0', eviction: 'allowed', verdict: 'clear', causes: [] },
      ],
    });
  });

  test('a healthy cluster with the usual add-ons exits 0', async () => {
    const system = { namespace: 'kube-system' };
    const scratch = { spec: { volumes: [{ name: 'tmp', emptyDir: {} }] } };
    const { code, stdout } = await fromStdin([
      ...nodes,
      ...workload('coredns', {
        ...system,
        on,
        spec: { tolerations: [{ key: 'CriticalAddonsOnly', operator: 'Exists' }] },
      }),
      pdb('coredns', { maxUnavailable: 1 }, system),
      ...workload('aws-node', { ...system, on, kind: 'DaemonSet', spec: { tolerations: [{ operator: 'Exists' }] } }),
      ...['cert-manager', 'external-dns', 'argocd-repo-server'].flatMap((name) => workload(name, scratch)),
      ...workload('argocd-application-controller', { kind: 'StatefulSet', ...scratch }),
      ...workload('gatekeeper', { on: [...on, 'node-a'] }),
      pdb('gatekeeper', { minAvailable: 1 }),
      webhook('validation.gatekeeper.sh', ['*', 'pods/exec', 'pods/eviction']),
    ]);
    expect(stdout).toContain('Nothing stands in the way');
    expect(code).toBe(0);
  });

  test('what is unknown exits 3, even behind a risk that is below --fail-on', async () => {
    const web = [...nodes, ...workload('web'), ...workload('api')];
    const runs = await Promise.all([
      fromStdin(web),
      fromStdin(web, '--assume-complete'),
      fromStdin([pod('debug')], '--fail-on', 'critical'),
    ]);
    expect(runs.map(({ code }) => code)).toEqual([3, 0, 3]);
    expect(runs[0].stdout.match(/missing-data/g)).toHaveLength(1);
  });

  test('a NodePool that holds only idle nodes sets the exit code, and the drainer comes from the labels', async () => {
    const pool = nodePool({ disruption: { budgets: [{ nodes: '0' }] } });
    const objects = [...nodes, ...workload('web'), karpenterNode('idle'), pool];
    const { code, stdout } = await fromStdin(objects, '--assume-complete', '--format', 'json');
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: 'blocked',
      by: 'eks',
      drainers: [{ by: 'eks' }, { by: 'karpenter', nodes: ['idle'] }],
      holds: [{ kind: 'NodePool', name: 'general', nodes: ['idle'], causes: [{ cause: 'nodepool-budget' }] }],
      pods: [{ verdict: 'clear' }],
    });
    expect(code).toBe(1);
  });

  test("a name cannot write to the reader's terminal", async () => {
    expect((await fromStdin([pod('a\x1b]52;c;x\x07')])).stdout).not.toContain('\x1b');
  });

  test.each([
    [['--from', 'absent.json'], 'no such file'],
    [['--from', 'big.json'], 'over the limit of 500 MB'],
    [['--from', 'dump.json', '--nodegroup', 'wbe'], 'Choose from web'],
    [['--from', 'dump.json', '--watch'], 'cannot be used with'],
    [['--assume-complete'], '--from'],
  ])('%j exits 2', async (args, message) => {
    const cwd = folderWith({ 'dump.json': dumpOf(blocked), 'big.json': '' });
    truncateSync(join(cwd, 'big.json'), 501e6);
    expect(await runCli(['drain', ...args], { cwd })).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});

describe('a kubeconfig', () => {
  let kube: Kube;
  beforeEach(async () => (kube = await startKube({ objects: blocked })));
  afterEach(() => kube.close());
  const live = (files: Record<string, string>, ...args: string[]) => {
    const cwd = folderWith(files);
    const KUBECONFIG = Object.keys(files)
      .filter((name) => name.endsWith('config'))
      .join(delimiter);
    return runCli(['drain', ...args], { cwd, env: { KUBECONFIG, HOME: cwd } });
  };

  test("the alert's command reads the cluster, and each fix names the context", async () => {
    const arn = 'arn:aws:eks:eu-west-1:111122223333:cluster/prod';
    const config = kubeconfigFor(kube).replaceAll('"test"', `"${arn}"`);
    const { code, stdout } = await live({ config }, '--context', arn, '--nodegroup', 'web', '--by', 'karpenter');
    expect(stdout).toContain(`kubectl --context ${arn} -n shop scale`);
    expect(code).toBe(1);
  });

  test('files merge as for kubectl: the first wins, and a path is relative to its own file', async () => {
    const files = {
      'a/config': kubeconfigFor(kube, { tokenFile: 'token' }),
      'a/token': 'sandbox\n',
      'b/config': kubeconfigFor(kube, { token: 'wrong' }),
    };
    expect(await live(files)).toMatchObject({ code: 1, stderr: '' });
  });

  test('proxy-url is honoured', async () => {
    let tunnels = 0;
    const proxy = createServer().on('connect', (_, client) => {
      tunnels++;
      const upstream = connect(Number(new URL(kube.server).port), '127.0.0.1');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      pipeline(client, upstream, client, () => {});
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const field = `"proxy-url":"http://127.0.0.1:${(proxy.address() as AddressInfo).port}","server"`;
    const result = await live({ config: kubeconfigFor(kube).replace('"server"', field) });
    proxy.close();
    expect(result).toMatchObject({ code: 1, stderr: '' });
    expect(tunnels).toBeGreaterThan(0);
  });

  test('plain HTTP, as from kubectl proxy, is sent no credentials', async () => {
    const sent = new Set();
    const plain = createServer((request, response) => {
      sent.add(request.headers.authorization);
      response.end(JSON.stringify({ items: request.url!.includes('/pods?') ? [pod('debug')] : [] }));
    });
    await once(plain.listen(0, '127.0.0.1'), 'listening');
    const server = `http://127.0.0.1:${(plain.address() as AddressInfo).port}`;
    const { code } = await live({ config: kubeconfigFor({ server, ca: '' }) });
    plain.close();
    expect([code, ...sent]).toEqual([1, undefined]);
  });

  test('a denied kind makes its verdicts unknown', async () => {
    kube.denied = ['poddisruptionbudgets'];
    const { code, stdout } = await live({ config: kubeconfigFor(kube) }, '--node', 'node-a');
    expect(stdout).toMatch(/UNKNOWN[^]*poddisruptionbudgets, which could not be read: denied/);
    expect(code).toBe(3);
  });

  test.each<[string, (config: string) => Record<string, string | Buffer>, string[], RegExp]>([
    ['none', () => ({}), [], /no kubeconfig with a context/],
    ['an empty one', () => ({ config: '' }), [], /no kubeconfig with a context/],
    [
      'an unknown context',
      (config) => ({ config }),
      ['--context', 'arn:aws:eks:us-east-2:1:cluster/a'],
      /one of test\.\n.*--region us-east-2 --name a/,
    ],
    ['an empty context', (config) => ({ config }), ['--context', ''], /no context ""/],
    [
      'no current context',
      (config) => ({ config: config.replace('"current-context":"test",', '') }),
      [],
      /no current context/,
    ],
    ['no server', (config) => ({ config: config.replace('"server"', '"sever"') }), [], /no valid server/],
    [
      'a name in Windows-1252',
      () => ({ config: Buffer.from('# é\ncurrent-context: é', 'latin1') }),
      [],
      /kubeconfig config is not UTF-8 text at line 2: save it as UTF-8/,
    ],
    ['broken YAML', () => ({ config: 'users:\n- token: hunter2\n  - x: [' }), [], /kubeconfig config is truncated/],
  ])('%s is a clear error, and nothing is called', async (_, files, args, message) => {
    const { code, stderr } = await live(files(kubeconfigFor(kube)), ...args);
    expect(stderr).toMatch(message);
    expect(stderr).not.toContain('hunter2');
    expect([code, kube.requests]).toEqual([2, []]);
  });
});

test('the manual gives the dump command and explains each cause', () => {
  const manual = readFileSync('docs/drain.md', 'utf8');
  expect(
    [DUMP_COMMAND, ...Object.keys(CAUSES).map((cause) => `| \`${cause}\``)].filter((text) => !manual.includes(text)),
  ).toEqual([]);
});
