import { nodeClass, outside, pins, plans } from '../repo';

const like = (pattern) => expect.stringMatching(pattern);
const flux = (postBuild) =>
  `apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec:\n  path: ./app\n  postBuild: ${postBuild}\n`;
const settings = (version) => `kind: ConfigMap\nmetadata: { name: settings }\ndata:\n  V: ${version}\n`;
const OLD = 'v1.35.1+k3s1';

describe('Flux', () => {
  const app = { 'app/plans.yaml': plans('"${V}"') };

  test.each([
    ['substitute', { 'ks.yaml': flux(`{ substitute: { V: ${OLD} } }`) }, 'ks.yaml:5'],
    [
      'a ConfigMap',
      { 'ks.yaml': flux('{ substituteFrom: [{ name: settings }] }'), 'vars/a.yaml': settings(OLD) },
      'vars/a.yaml:4',
    ],
    [
      "a ConfigMap that a parent's patch names",
      { 'ks.yaml': flux('{}'), 'top.yaml': 'patch: "substituteFrom: settings"', 'vars/a.yaml': settings(OLD) },
      'vars/a.yaml:4',
    ],
  ])('fills a Plan in from %s, where it is edited', async (_, files, place) => {
    const found = await pins({ ...app, ...files }, { write: true });
    expect([found.pins, found.findings, found.unchecked]).toEqual([[`${place} k3s-version v1.35.8+k3s1`], [], []]);
  });

  test.each([
    ['a default', { 'app/plans.yaml': plans(`"\${V:=${OLD}}"`), 'ks.yaml': flux('{}') }],
    [
      'a ConfigMap that a Secret follows',
      {
        ...app,
        'ks.yaml': flux('{ substituteFrom: [{ name: settings }, { name: secret }] }'),
        'a.yaml': settings(OLD),
      },
    ],
  ])('may replace %s, which is judged and not edited', async (_, files) => {
    const found = await pins(files);
    expect([found.values[0], found.bumps, found.findings[0]]).toEqual([OLD, [], like(/patch-behind/)]);
  });

  test('gives each cluster its own pin, and dev its minor first', async () => {
    const ks = flux(`{ substitute: { V: ${OLD} } }`);
    const found = await pins(
      { ...app, 'clusters/dev/ks.yaml': ks, 'clusters/prod/ks.yaml': ks },
      { write: true, minor: true },
    );
    expect([found.values, found.findings]).toEqual([['v1.36.4+k3s1', 'v1.35.8+k3s1'], []]);
  });
});

describe('Kustomize', () => {
  const base = {
    'base/kustomization.yaml': 'resources: [class.yaml]',
    'base/class.yaml': nodeClass('alias: al2023@v20260415'),
  };
  const ALIAS = 'al2023@v20260610';
  const operation = `- op: replace\n  path: /spec/amiSelectorTerms/0/alias\n  value: ${ALIAS}`;
  const inline = (text) => `patch: |-\n${text.replace(/^/gm, '      ')}`;

  test.each([
    ['a patch file', 'patches: [{ path: p.yaml }]', { 'prod/p.yaml': nodeClass(`alias: ${ALIAS}`) }, 'p.yaml:6'],
    ['an inline patch', `patches:\n  - ${inline(nodeClass(`alias: ${ALIAS}`))}`, {}, 'kustomization.yaml:9'],
    [
      'an inline operation',
      `patches:\n  - target: { kind: EC2NodeClass }\n    ${inline(operation)}`,
      {},
      'kustomization.yaml:7',
    ],
    [
      'a file of operations',
      'patchesJson6902: [{ path: p.yaml, target: { name: "def.*" } }]',
      { 'prod/p.yaml': operation },
      'p.yaml:3',
    ],
    [
      'a component',
      'components: [c]',
      { 'prod/c/kustomization.yaml': 'patchesStrategicMerge: [p.yaml]', 'prod/c/p.yaml': nodeClass(`alias: ${ALIAS}`) },
      'c/p.yaml:6',
    ],
  ])('replaces the pin of a base with that of %s', async (_, patches, files, place) => {
    const found = await pins(
      { ...base, 'prod/kustomization.yaml': `resources: [../base]\n${patches}`, ...files },
      { write: true },
    );
    expect([found.pins, found.read('base/class.yaml'), found.report.skipped]).toEqual([
      [`prod/${place} eks-ami-release al2023@v20260714`],
      base['base/class.yaml'],
      [{ file: 'base/class.yaml', line: 6, reason: 'every overlay replaces it' }],
    ]);
  });

  test('keeps the pin of a base that one overlay leaves alone, and survives a loop', async () => {
    const found = await pins({
      ...base,
      'dev/kustomization.yaml': 'resources: [../base, ../loop]',
      'loop/kustomization.yaml': 'resources: [.]',
      'prod/kustomization.yaml': 'resources: [../base]\npatches: [{ path: p.yaml }]',
      'prod/p.yaml': nodeClass(`alias: ${ALIAS}`),
    });
    expect([found.values, found.report.skipped]).toEqual([['al2023@v20260415', ALIAS], []]);
  });
});

describe('RKE2 Plans', () => {
  const rke2 = (version) => plans(version).replaceAll('k3s-upgrade', 'rke2-upgrade');

  test("move together, to their own channel server's release", async () => {
    expect((await pins({ 'a.yaml': rke2('v1.35.1+rke2r1') }, { write: true })).read('a.yaml')).toBe(
      rke2('v1.35.8+rke2r1'),
    );
  });

  test('whose feed is out of reach get a note, and are not unchecked', async () => {
    outside.feeds.answer = { status: 403, body: '' };
    const { report } = await pins({ 'a.yaml': rke2('v1.35.1+rke2r1') });
    expect([report.unchecked, report.notes.at(-1)]).toEqual([
      [],
      like(/^RKE2 patches were not checked: .*feeds.rke2Channels/),
    ]);
  });
});
