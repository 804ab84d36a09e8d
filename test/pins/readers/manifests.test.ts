import { eksctl, nodeClass, pins, plans, PLANS } from '../repo';

const checksOf = async (text) =>
  (await pins({ 'plans.yaml': text })).report.findings.map(({ check, severity }) => `${check} ${severity}`);

describe('Plans', () => {
  test('of the example pass', async () => {
    const found = await pins({ 'plans.yaml': PLANS });
    expect([found.values, found.findings, found.unchecked]).toEqual([['v1.36.4+k3s1', 'v1.36.4+k3s1'], [], []]);
  });

  test.each([
    ['plan-version-mismatch warning', /v1.36.4/, 'v1.36.5'],
    ['plan-no-prepare warning', / {2}prepare:\n.*\n.*\n/, ''],
    ['plan-no-prepare warning', '[prepare, k3s-server]', '[prepare, server-plan]'],
    ['plan-no-drain info', / {2}drain:\n( {4}.*\n)+/, ''],
    ['plan-selector warning', 'operator: Exists }', 'operator: In, values: ["true"] }'],
    ['plan-selector warning', 'operator: DoesNotExist }', 'operator: NotIn, values: ["true"] }'],
    ['plan-selector warning', /matchExpressions:\n.*/, 'matchLabels: { node-role.kubernetes.io/master: "true" }'],
    ['plan-daemonsets warning', 'skipWaitForDeleteTimeout: 60', 'ignoreDaemonSets: false'],
    ['plan-service-account warning', '  serviceAccountName: system-upgrade\n', ''],
    ['pin-invalid critical', /v1.36.4\+k3s1/g, 'v1.36.4'],
  ])('get %s for a change of %s', async (finding, from, to) => {
    expect(new Set(await checksOf(PLANS.replace(from, to)))).toEqual(new Set([finding]));
  });

  test.each([
    ['kind: Plan', 'kind: plan'],
    ['upgrade.cattle.io', 'Upgrade.Cattle.io'],
  ])('are unchecked, and not passed over, when %s is misspelt', async (from, to) => {
    const found = await pins({ 'plans.yaml': PLANS.replace(from, to) });
    expect(found.unchecked).toEqual([expect.stringMatching(/^plans.yaml:3 .* is not understood: only Plan/)]);
  });

  test('are paired across files, and not across clusters', async () => {
    const [server, agent] = plans('v1.36.4+k3s1', 'v1.35.8+k3s1').split('---\n');
    const found = await pins({ 'a/server.yaml': server, 'a/agent.yaml': agent, 'b/plans.yaml': plans('v1.35.8+k3s1') });
    expect(found.findings).toEqual(['a/agent.yaml:7 plan-version-mismatch warning']);
  });

  test("that follow a minor's channel pin that minor", async () => {
    const channel = (name) => plans(`channel: https://update.k3s.io/v1-release/channels/${name}`);
    const found = await pins({ 'plans.yaml': channel('v1.33') }, { minor: true, write: true });
    expect(found.read('plans.yaml')).toBe(channel('v1.34'));
    expect(await checksOf(channel('stable'))).toEqual(['pin-missing info', 'pin-missing info']);
  });

  test("whose image has a tag are pinned by it, in the tag's spelling", async () => {
    const text = PLANS.replaceAll('upgrade:\n    image: rancher/k3s-upgrade', '$&:v1.35.1-k3s1');
    const found = await pins({ 'plans.yaml': text });
    expect(found.bumps).toEqual(Array(2).fill('v1.35.1-k3s1 > v1.35.8-k3s1'));
    expect(found.findings.filter((finding) => finding.includes('pin-ineffective'))).toHaveLength(2);
  });

  test('that share an anchor have one pin', async () => {
    const text = `kind: List\nitems:\n${['&v v1.35.1+k3s1', '*v'].map((v) => `- { apiVersion: upgrade.cattle.io/v1, kind: Plan, spec: { version: ${v} } }\n`).join('')}`;
    const found = await pins({ 'plans.yaml': text }, { write: true });
    expect([found.pins.length, found.read('plans.yaml')]).toEqual([1, text.replace('35.1', '35.8')]);
  });

  test('with a placeholder are unchecked, and those for something else have no pin', async () => {
    const other = plans('"2026.1"').replaceAll('rancher/k3s-upgrade', 'example/os');
    const found = await pins({ 'flux/plans.yaml': plans('${K3S_VERSION}'), 'os/plans.yaml': other });
    expect([found.pins, found.findings]).toEqual([[], []]);
    expect(found.unchecked).toEqual(Array(2).fill(expect.stringMatching(/^flux.*is a placeholder/)));
  });
});

test('an eksctl ClusterConfig gives its version, releases and add-ons', async () => {
  const found = await pins({
    'eks.yaml': eksctl(
      '"1.34"',
      `managedNodeGroups:
  - &base { name: a, amiFamily: Bottlerocket, releaseVersion: 1.61.0-8ef015e0 }
  - { <<: *base, name: b }
  - { name: c, releaseVersion: 1.35.6-20260714 }
  - { name: d }
addons:
  - { name: coredns, version: v1.12.4 }
  - { name: vpc-cni, version: latest }`,
    ),
  });
  expect(found.values).toEqual(['1.34', '1.61.0-8ef015e0', '1.35.6-20260714', 'v1.12.4']);
  expect(found.findings).toEqual(['eks.yaml:9 pin-invalid critical', 'eks.yaml:10 pin-missing info']);
});

test.each([
  ['al2023@v20260415', ['ami-behind critical'], ['al2023@v20260415 > al2023@v20260714']],
  ['al2023@v20260714', [], []],
  ['al2023@latest', [], []],
  ['al2@latest', ['ami-end-of-life critical'], []],
  ['al2023@20260714', ['pin-invalid critical'], []],
])('the Karpenter alias %s is judged', async (alias, findings, bumps) => {
  const found = await pins({ 'class.yaml': nodeClass(`alias: ${alias}`) });
  expect([found.findings, found.bumps, found.unchecked]).toEqual([
    findings.map((text) => `class.yaml:6 ${text}`),
    bumps,
    [],
  ]);
});
