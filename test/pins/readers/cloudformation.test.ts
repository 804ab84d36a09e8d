import { pins } from '../repo';

const template = (version, more = '', top = '') => `${top}Resources:
  Cluster:
    Type: AWS::EKS::Cluster
    Properties:
      Version: ${version}
${more}`;
const PARAMETER = 'Parameters:\n  KubernetesVersion:\n    Default: "1.34"\n';

test('a cluster moves with its node group and its add-on', async () => {
  const text = (version, release, coredns) =>
    template(
      `"${version}"`,
      `  Web:
    Type: AWS::EKS::Nodegroup
    Properties: { ClusterName: !Ref Cluster, ReleaseVersion: ${release} }
  Dns:
    Type: AWS::EKS::Addon
    Properties: { ClusterName: { Ref: Cluster }, AddonName: coredns, AddonVersion: ${coredns} }`,
    );
  const found = await pins(
    { 'a.yaml': text('1.34', '1.34.8-20260610', 'v1.11.4-eksbuild.2') },
    { write: true, minor: true },
  );
  expect(found.read('a.yaml')).toBe(text('1.35', '1.35.6-20260714', 'v1.13.2-eksbuild.11'));
});

test.each([
  ['!Ref KubernetesVersion', PARAMETER, [3]],
  ['!Sub "${KubernetesVersion}"', PARAMETER, [3]],
  ['!FindInMap [M, !Ref Env, V]', 'Mappings:\n  M:\n    a: { V: "1.34" }\n    b: { V: "1.35" }\n', [3, 4]],
  ['!If [Old, "1.34", !Ref AWS::NoValue]', '', [5]],
])('%s is followed', async (version, top, lines) => {
  const { report } = await pins({ 'a.yaml': template(version, '', top) });
  expect([report.pins.map(({ line }) => line), report.unchecked]).toEqual([lines, []]);
});

test("a parameter's default is never edited, and what a parameter file passes is a pin too", async () => {
  const passed = '[{\n  "ParameterKey": "KubernetesVersion",\n  "ParameterValue": "1.29"\n}]';
  const found = await pins(
    { 'a.yaml': template('!Ref KubernetesVersion', '', PARAMETER), 'prod.json': passed },
    { minor: true },
  );
  expect([found.pins, found.bumps, found.held[0]]).toEqual([
    ['a.yaml:3 eks-version 1.34', 'prod.json:3 eks-version 1.29'],
    [],
    expect.stringMatching(/a stack keeps the value that its parameter had/),
  ]);
});

test('JSON is read, and a version that is not known is unchecked', async () => {
  const cluster = (Version) => ({ Type: 'AWS::EKS::Cluster', Properties: { Version } });
  const found = await pins({
    'a.template': JSON.stringify({ Resources: { A: cluster('1.35'), B: cluster({ 'Fn::ImportValue': 'v' }) } }),
  });
  expect([found.values, found.unchecked]).toEqual([
    ['1.35'],
    [expect.stringMatching(/Fn::ImportValue is not evaluated/)],
  ]);
});
