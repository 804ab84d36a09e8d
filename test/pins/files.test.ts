import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '../cli/run';
import { cluster, eksctl, pins } from './repo';

const find = (files, options = {}) => pins(files, { offline: true, ...options });
const GOOD = cluster('"1.35"');
const CIPHERTEXT = Buffer.from('\0GITCRYPT\0\xff\x80', 'latin1');
const filesOf = ({ report }) => report.pins.map(({ file }) => file);

test.each([
  ['bad.tf', 'locals {\n  a = 1\n  b = = 2\n}\n', /^bad.tf:3 the file does not parse/],
  ['bad.tf', `${GOOD}\nresource "a" "b" {\n  c = 1\n`, /^bad.tf:[789] the file does not parse/],
  ['bad.tf', 'locals {\n  a = 1\n  a = 2\n}\n', /^bad.tf:3 a is set twice/],
  ['bad.tfvars', 'a = 1\nb = "open\n', /^bad.tfvars:2 the file does not parse/],
  ['bad.tf.json', '{\n "a": [1,\n}', /^bad.tf.json:3 the file does not parse/],
  ['bad.yaml', `${eksctl('"1.35"')}\tb: 1\n`, /^bad.yaml:6 the file does not parse/],
  ['bad.yaml', eksctl('"1.35"', '  version: "1.34"'), /^bad.yaml:6 version is set twice/],
  [
    'bad.tf',
    Buffer.from(Array.from({ length: 5000 }, (_, i) => (i * 7919) % 251)),
    /^bad.tf:1 the file is not UTF-8 text/,
  ],
  [
    'bad.tf',
    Buffer.from(Array.from({ length: 5000 }, (_, i) => 1 + ((i * 7919) % 127))),
    /^bad.tf:\d+ the file does not parse/,
  ],
  ['secrets.tf.json', CIPHERTEXT, /^secrets.tf.json:1 the file is encrypted: run git-crypt unlock$/],
  ['big.tf', '#'.repeat(2 ** 21 + 1), /^big.tf the file is larger than 2 MiB/],
  ['deep.tf', `locals { a = ${'['.repeat(5000)}${']'.repeat(5000)} }`, /^deep.tf:1 .*100 levels/],
  ['deep.tf', `locals { a = ${'('.repeat(5000)}1${')'.repeat(5000)} }`, /^deep.tf:1 .*100 levels/],
  ['deep.yaml', eksctl('['.repeat(500_000)), /^deep.yaml:5 .*100 levels/],
  ['deep.yaml', eksctl(`${'{a: '.repeat(5000)}${'}'.repeat(5000)}`), /^deep.yaml:5 .*100 levels/],
])('%s (case %#) is unchecked, and the rest goes on', async (name, content, reason) => {
  const found = await find({ [name]: content, 'main.tf': GOOD });
  expect([filesOf(found), found.unchecked]).toEqual([['main.tf'], [expect.stringMatching(reason)]]);
});

test('aliases and locals that double at each level are not expanded', async () => {
  const levels = Array.from({ length: 60 }, (_, i) => i);
  const found = await find({
    'a.yaml': eksctl(
      '"1.35"',
      `l0: &l0 [x]\n${levels.map((i) => `l${i + 1}: &l${i + 1} [*l${i}, *l${i}]\n`).join('')}`,
    ),
    'main.tf': `locals {\nl0 = "x"\n${levels.map((i) => `l${i + 1} = "\${local.l${i}}\${local.l${i}}"\n`).join('')}}\n${cluster('local.l60')}`,
  });
  expect([found.values, found.unchecked]).toEqual([['1.35'], [expect.stringMatching(/too many combinations/)]]);
});

test('.gitignore, --exclude, .terraform and Helm templates are respected', async () => {
  const files = {
    '.git/HEAD': '',
    '.gitignore': 'old/\r\n*.gen.tf\r\n',
    'infra/.gitignore': '!kept.gen.tf\n/local.tf',
    ...Object.fromEntries(
      [
        'old/a.tf',
        'a.gen.tf',
        'kept.gen.tf',
        'local.tf',
        'sub/local.tf',
        '.terraform/modules/m/a.tf',
        'examples/a.tf',
      ].map((name) => [`infra/${name}`, GOOD]),
    ),
    'infra/chart/Chart.yaml': 'name: x',
    'infra/chart/templates/a.yaml': `{{- if .Values.on }}\n${eksctl('"1.30"')}`,
    'infra/templates/a.yaml': eksctl('"1.35"'),
    'infra/playbook.yaml': 'name: {{ not: [yaml',
  };
  const found = await find(files, { paths: ['infra'], exclude: ['examples'] });
  expect([filesOf(found), found.unchecked]).toEqual([
    ['infra/kept.gen.tf', 'infra/sub/local.tf', 'infra/templates/a.yaml'],
    [],
  ]);
  expect(filesOf(await find(files, { paths: ['infra/old'] }))).toEqual(['infra/old/a.tf']);
});

test('a file that was committed is read, whatever .gitignore says', async () => {
  const cwd = folderWith({
    '.gitignore': '*.tf\nold/',
    'a.tf': GOOD,
    'b/b.tf': GOOD,
    'old/c.yaml': eksctl('"1.35"'),
    'old/d.yaml': eksctl('"1.35"'),
  });
  for (const args of ['init -q', 'add -f a.tf old/c.yaml']) execFileSync('git', args.split(' '), { cwd });
  expect(filesOf(await find(cwd))).toEqual(['a.tf', 'old/c.yaml']);
});

test('loops of links are survived, and a broken or outward link is unchecked', async () => {
  const cwd = folderWith({ 'a/main.tf': GOOD });
  const links = {
    'a/up': '..',
    'a/self': '.',
    again: 'a',
    spin: 'spin',
    'loop.tf': 'loop.tf',
    'gone.yaml': 'nowhere',
    out: folderWith(),
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
  const found = await find(cwd);
  expect(filesOf(found)).toEqual(['a/main.tf']);
  expect(found.unchecked).toEqual([
    'gone.yaml the file cannot be read: it does not exist',
    'loop.tf the file cannot be read: it is a loop of symbolic links',
    expect.stringMatching(/^out this links to a folder outside/),
  ]);
});

test('a file that is named alone is read with its neighbours, whose own pins are left out', async () => {
  const files = { 'main.tf': cluster('local.v'), 'locals.tf': 'locals { v = "1.35" }', 'other.yaml': eksctl('"1.30"') };
  expect(filesOf(await find(files, { paths: ['main.tf', './main.tf'] }))).toEqual(['locals.tf']);
});

test('an encrypted YAML file is passed over, like any other that shows no sign of a pin', async () => {
  const found = await find({ 'secrets.yaml': CIPHERTEXT, 'main.tf': GOOD });
  expect([filesOf(found), found.unchecked]).toEqual([['main.tf'], []]);
});
