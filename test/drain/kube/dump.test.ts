import { dump as toYaml } from 'js-yaml';
import { MOST_DUMP_BYTES, readDumps } from '../../../lib/drain/kube/dump';
import { UserError } from '../../../lib/model/errors';
import { failure } from '../../../lib/model/read';
import { dumpOf, node, object, pdb, pod, workload, type KubeObject } from '../../sandbox/kube-objects';

const objects = [
  node('node-a'),
  ...workload('api', { metadata: { annotations: { note: 'café "}' } } }),
  pdb('api', { minAvailable: 1 }),
];
const read = (content: string | Buffer, complete = false) =>
  readDumps([{ name: 'dump', bytes: Buffer.from(content) }], complete);
const json = dumpOf(objects);
const yamlOf = (items: KubeObject[]) => toYaml(JSON.parse(dumpOf(items)));
const yaml = yamlOf(objects);
const halves = [objects.slice(0, 2), objects.slice(2)];
const powerShell = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le');

test.each<[string, string | Buffer]>([
  ['YAML', yaml],
  ['JSON with a BOM', `\ufeff${json}`],
  ['JSON from PowerShell', powerShell(json)],
  ['YAML from PowerShell', powerShell(yaml)],
  ['big-endian UTF-16', powerShell(json).swap16()],
  ['YAML with a stray byte in a comment', Buffer.concat([Buffer.from('# Zürich\n', 'latin1'), Buffer.from(yaml)])],
  ['a YAML document an object', `---\n${objects.map((one) => toYaml(one, { skipInvalid: true })).join('---\n')}---\n`],
  ['appended JSON lists', halves.map((half) => `\ufeff${dumpOf(half)}\n`).join('')],
  ['appended YAML lists', halves.map(yamlOf).join('')],
  ['appended YAML lists from PowerShell', Buffer.concat(halves.map(yamlOf).map(powerShell))],
  ["jq's .items", JSON.stringify(objects)],
  ["jq's .items[]", objects.map((one) => JSON.stringify(one)).join('\n')],
  ['every object twice', json + json],
  [
    "an add-on's Node and a ConfigMap",
    dumpOf([...objects, object('longhorn.io/v1beta2', 'Node', 'x'), object('v1', 'ConfigMap', 'x')]),
  ],
])('%s reads the same as plain JSON', (_, content) => {
  expect(read(content)).toEqual(read(json));
});

const annotated = (text: string) => [{ ...objects[0], metadata: { ...objects[0].metadata, annotations: { text } } }];

test('a replacement character that the cluster itself holds is no fault', () => {
  const marked = json + dumpOf(annotated('\ufffd'));
  for (const content of [marked, powerShell(marked)]) expect(read(content)).toEqual(read(json));
});

test.each([
  ['JSON', JSON.stringify(annotated('Zürich'), null, 2)],
  ['YAML', `# Zürich\n${yamlOf(annotated('Zürich'))}`],
])('%s with a value in Windows-1252 is refused at its line', (_, text) => {
  const line = text.split('\n').findLastIndex((one) => one.includes('Zürich')) + 1;
  expect(() => read(Buffer.from(text, 'latin1'))).toThrow(`dump is not UTF-8 text at line ${line}: save it as UTF-8.`);
});

test('UTF-16 with no BOM is refused', () => {
  expect(() => read(Buffer.from(json, 'utf16le'))).toThrow('dump is not UTF-8 text at line 1: save it as UTF-8.');
});

test('a kind that is absent is missing, unless the dump is complete or holds its empty list', () => {
  const pods = JSON.stringify({ kind: 'PodList', apiVersion: 'v1', items: [{ ...pod('a'), kind: undefined }] });
  expect(read(pods).missing.poddisruptionbudgets).toEqual(failure('absent', 'not in the dump'));
  expect(read(pods, true).missing).toEqual({});
  const none = JSON.stringify({ kind: 'PodDisruptionBudgetList', apiVersion: 'policy/v1', items: [] });
  expect(read(pods + none).missing.poddisruptionbudgets).toBeUndefined();
});

test.each([json, yaml])('a dump that is cut anywhere in its items is refused', (text) => {
  for (let end = 0; end < text.lastIndexOf('List'); end += 7)
    expect(() => read(text.slice(0, end), true)).toThrow(UserError);
});

test.each([
  ['', 'dump is empty'],
  [json.slice(0, 900), 'dump is truncated'],
  [yaml.slice(0, yaml.indexOf('kind: List')), 'dump is truncated'],
  [`${json}\nError from server (Forbidden)`, /not valid JSON, from line \d+/],
  ['NAME    READY   STATUS\napi-0   1/1     Running\n', 'no Kubernetes object'],
  ['{"name": "a-package"}', 'has no kind'],
  [dumpOf([node('node-a')]), 'There is no pod in dump'],
  ['{"kind": "PodList", "items": [], "metadata": {"continue": "x"}}', 'only one page'],
  [dumpOf([pod('a'), pdb('api', { minAvailable: 'most' })]), 'PodDisruptionBudget api is not valid'],
])('a wrong file is named, with the command that makes a right one (%#)', (content, message) => {
  expect(() => read(content)).toThrow(message);
  expect(() => read(content)).toThrow('kubectl get nodes,');
});

test('a dump over the limit is refused unread', () => {
  const bytes = { length: MOST_DUMP_BYTES + 1 } as Uint8Array;
  expect(() => readDumps([{ name: 'big', bytes }], false)).toThrow('big is over the limit of 500 MB');
});
